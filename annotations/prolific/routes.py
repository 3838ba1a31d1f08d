"""Prolific's addresses, within the Crowd tab."""

from django.urls import path

from annotations.prolific import api as scripts
from annotations.prolific import views

pages = [path("crowd/prolific/", views.Prolific.as_view(), name="prolific")]
api = [
    path("panel", scripts.Panel.as_view(), name="panel"),
    path("prolific/draft", scripts.Draft.as_view(), name="prolific_draft"),
    path("prolific/submissions", scripts.Submissions.as_view(), name="prolific_submissions"),
    path("prolific/approvals", scripts.Approvals.as_view(), name="prolific_approvals"),
]
