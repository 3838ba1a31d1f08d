"""The Assignments tab's addresses."""

from django.urls import path
from django.utils.translation import gettext_lazy as _

from annotations.assignments import api as scripts
from annotations.assignments import views
from annotations.studio.navigation import Tab

tabs = [Tab("assignments", _("Assignments"), 35, lambda one: one.protocol.shows_documents)]
pages = [path("assignments/", views.Assignments.as_view(), name="assignments")]
api = [
    path("assignments", scripts.Assignments.as_view(), name="assignments"),
    path("assignments/moves", scripts.Moves.as_view(), name="assignment-moves"),
]
