from django.urls import include, path

urlpatterns = [
    path("", include("annotations.jobs.urls")),
    path("", include("annotations.collection.urls")),
    path("", include("annotations.quality.urls")),
    path("", include("annotations.crowd.urls")),
    path("", include("annotations.submissions.urls")),
    path("accounts/", include("annotations.accounts.urls")),
    path("", include("annotations.studio.urls")),
]
handler404 = "annotations.studio.views.errors.not_found"
