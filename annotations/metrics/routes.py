"""The Metrics tab's addresses."""

from django.urls import path
from django.utils.translation import gettext_lazy as _

from annotations.metrics import api as scripts
from annotations.metrics import views
from annotations.studio.navigation import Tab

pages = [
    path("metrics/", views.MetricsPage.as_view(), name="metrics"),
    path("metrics/unmatched.csv", views.UnmatchedRows.as_view(), name="unmatched-scores"),
]
api = [
    path("metrics", scripts.Metrics.as_view(), name="metrics"),
    path("metrics/retry", scripts.Retry.as_view(), name="metrics-retry"),
    path("scores", scripts.UploadedScores.as_view(), name="scores"),
]
tabs = [Tab("metrics", _("Metrics"), order=60)]
