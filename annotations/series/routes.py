"""The addresses of a study with several language pairs."""

from django.urls import path

from annotations.series import api as scripts
from annotations.series import views

site_pages = [
    path("series/<slug:group>/", views.Series.as_view(), name="series"),
    path("series/<slug:group>/export", views.SeriesExport.as_view(), name="series-export"),
]
site_api = [
    path("series/<slug:group>", scripts.Series.as_view(), name="series"),
    path("series/<slug:group>/export", scripts.SeriesExport.as_view(), name="series-export"),
]
