"""A campaign's model judges."""

from django.urls import path
from django.utils.translation import gettext_lazy as _

from annotations.studio.api import judge as judge_api
from annotations.studio.navigation import Tab
from annotations.studio.views.judge import JudgePage
from evalhub.outbound.judge_settings import judge_entries

pages = [path("judge/", JudgePage.as_view(), name="judge")]
api = [
    path("judges", judge_api.Judges.as_view(), name="judges"),
    path("judges/trials", judge_api.Trials.as_view(), name="judge-trials"),
    path("human-items", judge_api.HumanItems.as_view(), name="human-items"),
]
tabs = [Tab("judge", _("Judge"), 65, shown=lambda campaign: bool(judge_entries(campaign.spec)))]
