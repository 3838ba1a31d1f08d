"""The Quality tab's addresses."""

from django.urls import path
from django.utils.translation import gettext_lazy as _

from annotations.quality import api as scripts
from annotations.quality import views
from annotations.studio.navigation import Tab

tabs = [Tab("quality", _("Quality"), 40)]
pages = [
    path("quality/", views.Raters.as_view(), name="quality"),
    path("quality/raters/<int:rater_id>/", views.Rater.as_view(), name="rater"),
    path("quality/checks/", views.Checks.as_view(), name="checks"),
    path("quality/checks/<slug:kind>/", views.NewCheck.as_view(), name="new_check"),
]
api = [
    path("checks", scripts.Checks.as_view(), name="checks"),
    path("promotions", scripts.Promotions.as_view(), name="promotions"),
    path("verdicts", scripts.Verdicts.as_view(), name="verdicts"),
    path("exclusions", scripts.Exclusions.as_view(), name="exclusions"),
    path("reinstatements", scripts.Reinstatements.as_view(), name="reinstatements"),
]
