"""What every response of the site passes through."""

import errno
import logging
from collections.abc import Callable

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from evalhub.i18n import use_language

Handler = Callable[[HttpRequest], HttpResponse]
POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'self'"
)
logger = logging.getLogger(__name__)


def content_security_policy(get_response: Handler) -> Handler:
    def respond(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        return response

    return respond


def library_language(get_response: Handler) -> Handler:
    def respond(request: HttpRequest) -> HttpResponse:
        with use_language(get_language() or "en"):
            return get_response(request)

    return respond


class StorageFailure(MiddlewareMixin):
    """Answers 503 when the database is down or the disk is full, so that clients try again."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        disk_full = isinstance(error, OSError) and error.errno == errno.ENOSPC
        if not (disk_full or isinstance(error, OperationalError | InterfaceError)):
            return None
        logger.error("Storage failed: %s", error)
        detail = _(
            "The server cannot store anything just now: its disk may be full or its database "
            "down. Please try again in a moment."
        )
        headers = {"Retry-After": "2"}
        if request.path.startswith("/api/"):
            return JsonResponse({"detail": detail}, status=503, headers=headers)
        return HttpResponse(detail, "text/plain; charset=utf-8", status=503, headers=headers)
