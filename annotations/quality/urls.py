from django.urls import path

from annotations.quality import annotator_views

app_name = "quality"
urlpatterns = [
    path("work/<slug:slug>/consent", annotator_views.Consent.as_view(), name="consent"),
    path("work/<slug:slug>/background", annotator_views.Background.as_view(), name="background"),
]
