from django.urls import path

from annotations.crowd import views

app_name = "crowd"
urlpatterns = [path("work/<slug:slug>/leave", views.Leave.as_view(), name="leave")]
