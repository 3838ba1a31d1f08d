from django.urls import path

from annotations.rounds.views import RoundsPage

pages = [path("report/rounds/", RoundsPage.as_view(), name="rounds")]
