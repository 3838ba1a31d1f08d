"""The addresses that annotators are given."""

from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse

from annotations.campaigns.models import Campaign
from annotations.collection.models import Annotator

DEFAULT_URL = "http://127.0.0.1:8000"
# The site includes these at its root. A command that prints links need not load all its pages.
_URLS = "annotations.collection.urls"


def remember_address(url: str) -> None:
    """Let commands print links to the server that runs, or ran last."""
    (settings.EVALHUB_HOME / "address").write_text(url)


def last_address() -> str:
    path = settings.EVALHUB_HOME / "address"
    return path.read_text() if path.exists() else ""


def public_url(request: HttpRequest | None = None) -> str:
    """Where other people reach this server, which is not where `localhost` points for them."""
    if settings.EVALHUB_PUBLIC_URL:
        return settings.EVALHUB_PUBLIC_URL
    remembered = last_address()
    if request and not (remembered and _is_loopback(request)):
        return request.build_absolute_uri("/").rstrip("/")
    return remembered or DEFAULT_URL


def _is_loopback(request: HttpRequest) -> bool:
    return request.get_host().startswith(("localhost", "127.", "[::1]", "0.0.0.0"))


def join_url(campaign: Campaign, request: HttpRequest | None = None) -> str:
    return public_url(request) + reverse("join", _URLS, args=[campaign.join_code])


def personal_url(annotator: Annotator, request: HttpRequest | None = None) -> str:
    return public_url(request) + reverse("personal", _URLS, args=[annotator.token])
