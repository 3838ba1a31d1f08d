from django.urls import path
from django.utils.translation import gettext_lazy as _

from annotations.studio.api.planning import GoalStatus
from annotations.studio.navigation import Tab
from annotations.studio.views.planning import Goal

tabs = [Tab("goal", _("Goal"), 70, shown=lambda campaign: bool(campaign.spec.goal))]
pages = [path("goal/", Goal.as_view(), name="goal")]
api = [path("goal", GoalStatus.as_view(), name="goal")]
