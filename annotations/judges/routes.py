"""The Judge tab's addresses."""

from django.urls import path
from django.utils.translation import gettext_lazy as _

from annotations.judges import api as scripts
from annotations.judges import views
from annotations.studio.navigation import Tab
from evalhub.outbound.judge_settings import judge_entries

pages = [path("judge/", views.JudgePage.as_view(), name="judge")]
api = [
    path("judges", scripts.Judges.as_view(), name="judges"),
    path("judges/trials", scripts.Trials.as_view(), name="judge-trials"),
    path("human-items", scripts.HumanItems.as_view(), name="human-items"),
]
tabs = [Tab("judge", _("Judge"), 65, shown=lambda campaign: bool(judge_entries(campaign.spec)))]
