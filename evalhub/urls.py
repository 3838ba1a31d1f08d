from django.urls import include, path

urlpatterns = [
    path("", include("annotations.jobs.urls")),
    path("accounts/", include("annotations.accounts.urls")),
]
