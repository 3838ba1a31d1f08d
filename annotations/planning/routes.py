"""The addresses of the planner and the Goal tab."""

from django.urls import path
from django.utils.translation import gettext_lazy as _

from annotations.planning import api as scripts
from annotations.planning import views
from annotations.studio.navigation import Tab

tabs = [Tab("goal", _("Goal"), 70, shown=lambda campaign: bool(campaign.spec.goal))]
pages = [path("goal/", views.Goal.as_view(), name="goal")]
api = [path("goal", scripts.GoalStatus.as_view(), name="goal")]
site_pages = [path("plan/", views.Planner.as_view(), name="plan")]
site_api = [path("plan", scripts.Planner.as_view(), name="plan")]
