"""Researchers' API tokens, for Django REST framework."""

from django.contrib.auth.models import User
from django.utils.translation import gettext as _
from rest_framework import authentication
from rest_framework.exceptions import AuthenticationFailed

from annotations.accounts.models import ApiToken
from annotations.accounts.services import use_token


class TokenAuthentication(authentication.TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, ApiToken]:
        token = use_token(key)
        if token is None:
            raise AuthenticationFailed(
                _("This is not a researcher's token, or it was revoked. Make one under Account.")
            )
        return token.user, token
