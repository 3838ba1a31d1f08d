from django.urls import path

from annotations.crowd import annotator_views

app_name = "crowd"
urlpatterns = [path("work/<slug:slug>/leave", annotator_views.Leave.as_view(), name="leave")]
