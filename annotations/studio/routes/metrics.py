"""Automatic metrics, the model judge and uploaded scores."""

from django.urls import path
from django.utils.translation import gettext_lazy as _

from annotations.studio.api import metrics as metrics_api
from annotations.studio.navigation import Tab
from annotations.studio.views import metrics

pages = [
    path("metrics/", metrics.MetricsPage.as_view(), name="metrics"),
    path("metrics/unmatched.csv", metrics.UnmatchedRows.as_view(), name="unmatched-scores"),
]
api = [
    path("metrics", metrics_api.Metrics.as_view(), name="metrics"),
    path("metrics/retry", metrics_api.Retry.as_view(), name="metrics-retry"),
    path("scores", metrics_api.UploadedScores.as_view(), name="scores"),
]
tabs = [Tab("metrics", _("Metrics"), order=60)]
