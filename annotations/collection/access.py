"""How a request shows which annotator sent it: a bearer token, or a cookie for each campaign."""

import re

from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import SessionAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from annotations.collection.models import Annotator
from annotations.collection.seats import Seat, seat_of

_TOKEN = re.compile(r"[\w-]{1,40}", re.ASCII)
COOKIE_SECONDS = 180 * 24 * 3600


def seat_with(token: str) -> Seat | None:
    return seat_of(token) if _TOKEN.fullmatch(token) else None


def seat_in_browser(request: HttpRequest, slug: str) -> Seat | None:
    seat = seat_with(request.COOKIES.get(f"annotator-{slug}", ""))
    return seat if seat and seat.campaign.slug == slug else None


def seat_by_header(request: HttpRequest) -> Seat | None:
    scheme, _space, token = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
    return seat_with(token.strip()) if scheme.lower() == "bearer" else None


def remember_in_browser(response: HttpResponse, annotator: Annotator) -> None:
    response.set_cookie(
        f"annotator-{annotator.campaign.slug}",
        annotator.token,
        max_age=COOKIE_SECONDS,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )


class AnnotatorAuthentication(SessionAuthentication):
    """Puts the annotator's `Seat` in `request.auth`."""

    def authenticate(self, request: Request) -> tuple[AnonymousUser, Seat]:
        seat = seat_by_header(request)
        if seat is None:
            seat = seat_in_browser(request, request.META.get("HTTP_X_CAMPAIGN", ""))
            if seat is None:
                raise AuthenticationFailed(_("Open your personal link again, or send its token."))
            self.enforce_csrf(request)
        return AnonymousUser(), seat

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class AnnotatorScheme(OpenApiAuthenticationExtension):
    target_class = AnnotatorAuthentication
    name = "annotatorToken"

    def get_security_definition(self, auto_schema: object) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
