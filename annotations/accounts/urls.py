from django.contrib.auth.views import LogoutView
from django.urls import path
from django.views.decorators.http import require_POST
from django.views.i18n import set_language

from annotations.accounts import views

app_name = "accounts"
urlpatterns = [
    path("", views.account, name="account"),
    path("sign-in/", views.SignIn.as_view(), name="sign-in"),
    path("sign-out/", LogoutView.as_view(next_page="accounts:sign-in"), name="sign-out"),
    path("link/<str:secret>/", views.use_link, name="link"),
    path("reset/", views.Reset.as_view(), name="reset"),
    path("reset/<str:uidb64>/<str:token>/", views.ConfirmReset.as_view(), name="confirm-reset"),
    path("password/", views.set_password, name="password"),
    path("tokens/", views.create_token, name="tokens"),
    path("tokens/<int:token_id>/revoke/", views.revoke_token, name="revoke-token"),
    path("language/", require_POST(set_language), name="language"),
]
