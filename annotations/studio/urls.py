from django.urls import URLPattern, URLResolver, include, path

from annotations.studio.api import campaigns, library, results
from annotations.studio.api.schema import Schema
from annotations.studio.navigation import declared
from annotations.studio.views import analyses, home, members, preview, setup

pages: list[URLPattern | URLResolver] = [
    path("", home.Home.as_view(), name="home"),
    path("new/", setup.NewCampaign.as_view(), name="new"),
    path("new/<uuid:upload>/", setup.Setup.as_view(), name="setup"),
    path("new/<uuid:upload>/preview", preview.SetupPreview.as_view(), name="setup-preview"),
    path("waiting/<uuid:job>/", setup.Waiting.as_view(), name="waiting"),
    path("analyses/", analyses.Analyses.as_view(), name="analyses"),
    path("analyses/<uuid:upload>/", analyses.Analysis.as_view(), name="analysis"),
    path(
        "analyses/<uuid:upload>.<slug:format>",
        analyses.AnalysisFile.as_view(),
        name="analysis-file",
    ),
    path("invitations/<slug:secret>/", members.invitation_page, name="invitation"),
    path("campaigns/<slug:slug>/", include(declared("pages"))),
    *declared("site_pages"),
]
api: list[URLPattern | URLResolver] = [
    path("protocols", library.Protocols.as_view(), name="protocols"),
    path("columns", library.Columns.as_view(), name="columns"),
    path("jobs/<uuid:job>", library.OneJob.as_view(), name="job"),
    path("analyses", results.Analyses.as_view(), name="analyses"),
    path("analyses/<uuid:analysis>", results.Analysis.as_view(), name="analysis"),
    path("analyses/<uuid:analysis>/gold", results.AnalysisGold.as_view(), name="analysis-gold"),
    path("campaigns", campaigns.Campaigns.as_view(), name="campaigns"),
    path("campaigns/<slug:slug>", campaigns.OneCampaign.as_view(), name="campaign"),
    path("campaigns/<slug:slug>/", include(declared("api"))),
    *declared("site_api"),
]
urlpatterns = [
    path("", include((pages, "studio"))),
    path("api/v1/", include((api, "api"))),
    path("api/schema/", Schema.as_view(), name="schema"),
]
