"""How a request shows which annotator sent it: a bearer token, or a cookie for each campaign.

Several people may share a browser. Its cookies then hold the token of each, and a tab names its
own person by a handle, which opens nothing without them.
"""

import hashlib
import re
from dataclasses import dataclass

from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.translation import gettext as _
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import SessionAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from annotations.campaigns.models import Campaign
from annotations.collection.loaded_annotator import LoadedAnnotator, load_annotator
from annotations.collection.models import Annotator

_TOKEN = re.compile(r"[\w-]{1,40}", re.ASCII)
COOKIE_SECONDS = 180 * 24 * 3600
MOST_PEOPLE_A_BROWSER = 8


@dataclass(frozen=True)
class Person:
    """An annotator, as their own pages name them."""

    shown_name: str
    handle: str
    work_url: str

    @classmethod
    def of(cls, annotator: Annotator) -> "Person":
        handle = _handle_of(annotator.token)
        path = reverse("collection:work", args=[annotator.campaign.slug])
        return cls(annotator.external_id or annotator.name, handle, f"{path}?as={handle}")


def _handle_of(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()[:10]


def annotator_with(token: str) -> LoadedAnnotator | None:
    return load_annotator(token) if _TOKEN.fullmatch(token) else None


def tokens_in_browser(request: HttpRequest, slug: str) -> list[str]:
    """The latest first."""
    earlier = request.COOKIES.get(f"earlier-{slug}", "").split(".")
    tokens = [request.COOKIES.get(f"annotator-{slug}", ""), *earlier]
    return [token for token in tokens[:MOST_PEOPLE_A_BROWSER] if _TOKEN.fullmatch(token)]


def annotators_in_browser(request: HttpRequest, campaign: Campaign) -> list[Annotator]:
    tokens = tokens_in_browser(request, campaign.slug)
    return sorted(
        campaign.annotators.filter(token__in=tokens), key=lambda one: tokens.index(one.token)
    )


def annotator_in_browser(request: HttpRequest, slug: str) -> LoadedAnnotator | None:
    """The person whom the tab names, and never another in their place; else the latest."""
    tokens = tokens_in_browser(request, slug)
    if handle := request.META.get("HTTP_X_ANNOTATOR") or request.GET.get("as"):
        tokens = [token for token in tokens if _handle_of(token) == handle]
    annotator = load_annotator(tokens[0]) if tokens else None
    return annotator if annotator and annotator.campaign.slug == slug else None


def annotator_by_header(request: HttpRequest) -> LoadedAnnotator | None:
    scheme, _space, token = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
    return annotator_with(token.strip()) if scheme.lower() == "bearer" else None


def remember_in_browser(request: HttpRequest, response: HttpResponse, annotator: Annotator) -> None:
    slug = annotator.campaign.slug
    others = [token for token in tokens_in_browser(request, slug) if token != annotator.token]
    cookies = {f"annotator-{slug}": annotator.token}
    if others:
        cookies[f"earlier-{slug}"] = ".".join(others[: MOST_PEOPLE_A_BROWSER - 1])
    for name, value in cookies.items():
        response.set_cookie(
            name,
            value,
            max_age=COOKIE_SECONDS,
            secure=settings.SESSION_COOKIE_SECURE,
            httponly=True,
            samesite="Lax",
        )


class AnnotatorAuthentication(SessionAuthentication):
    """Puts the annotator's `LoadedAnnotator` in `request.auth`."""

    def authenticate(self, request: Request) -> tuple[AnonymousUser, LoadedAnnotator]:
        annotator = annotator_by_header(request)
        if annotator is None:
            annotator = annotator_in_browser(request, request.META.get("HTTP_X_CAMPAIGN", ""))
            if annotator is None:
                raise AuthenticationFailed(_("Open your personal link again, or send its token."))
            self.enforce_csrf(request)
        return AnonymousUser(), annotator

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class AnnotatorScheme(OpenApiAuthenticationExtension):
    target_class = AnnotatorAuthentication
    name = "annotatorToken"

    def get_security_definition(self, auto_schema: object) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
