"""The addresses of the tabs that every campaign has."""

from django.urls import path
from django.utils.translation import gettext_lazy as _

from annotations.studio.api import campaigns, people, results
from annotations.studio.navigation import Tab
from annotations.studio.views import changes, members, overview, preview, report

tabs = [
    Tab("overview", _("Overview"), 10),
    Tab("report", _("Report"), 20),
    Tab("annotators", _("Annotators"), 30),
    Tab("settings", _("Settings"), 80),
    Tab("members", _("Members"), 90),
]
pages = [
    path("", overview.Overview.as_view(), name="overview"),
    path("annotators/", overview.Annotators.as_view(), name="annotators"),
    path("annotators.csv", overview.LinksFile.as_view(), name="links-file"),
    path("preview/<int:number>/", preview.CampaignPreview.as_view(), name="preview"),
    path("preview/<int:number>/screen", preview.CampaignScreen.as_view(), name="screen"),
    path("report/", report.ReportPage.as_view(), name="report"),
    path("report.<slug:format>", report.ReportFile.as_view(), name="report-file"),
    path("export", report.Export.as_view(), name="export"),
    path("settings/", changes.Settings.as_view(), name="settings"),
    path("settings/<uuid:upload>/", changes.Review.as_view(), name="change"),
    path("clone/", changes.Clone.as_view(), name="clone"),
    path("delete/", changes.Delete.as_view(), name="delete"),
    path("members/", members.Members.as_view(), name="members"),
    path("members/<int:member>/", members.Member.as_view(), name="member"),
    path("invitations/<int:invitation>/revoke/", members.Revoke.as_view(), name="revoke"),
]
api = [
    path("state", campaigns.State.as_view(), name="state"),
    path("link", campaigns.OpenLink.as_view(), name="link"),
    path("changes", campaigns.Changes.as_view(), name="changes"),
    path("clones", campaigns.Clones.as_view(), name="clones"),
    path("preview", campaigns.Preview.as_view(), name="preview"),
    path("annotators", people.Annotators.as_view(), name="annotators"),
    path("members", people.Members.as_view(), name="members"),
    path("members/<int:member>", people.Member.as_view(), name="member"),
    path("invitations", people.Invitations.as_view(), name="invitations"),
    path("invitations/<int:invitation>", people.OneInvitation.as_view(), name="invitation"),
    path("log", people.Log.as_view(), name="log"),
    path("report", results.CampaignReport.as_view(), name="report"),
    path("export", results.Export.as_view(), name="export"),
]
