from django.urls import path

from annotations.quality import views

app_name = "quality"
urlpatterns = [
    path("work/<slug:slug>/consent", views.Consent.as_view(), name="consent"),
    path("work/<slug:slug>/background", views.Background.as_view(), name="background"),
]
