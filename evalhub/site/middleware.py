"""What every response of the site passes through."""

import errno
import logging
from collections.abc import Callable

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import resolve
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import activate, get_language, get_language_from_request
from django.utils.translation import gettext as _

from evalhub.core.i18n import use_language
from evalhub.formats.limits import FILE_BYTES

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


def size_limit(get_response: Handler) -> Handler:
    def respond(request: HttpRequest) -> HttpResponse:
        length = request.META.get("CONTENT_LENGTH") or "0"
        if length.isdecimal() and int(length) > FILE_BYTES:
            detail = _("The request is larger than %(limit)s MB, which is the limit.")
            return _problem(request, detail % {"limit": FILE_BYTES // 2**20}, 413)
        return get_response(request)

    return respond


def library_language(get_response: Handler) -> Handler:
    def respond(request: HttpRequest) -> HttpResponse:
        with use_language(get_language() or "en"):
            return get_response(request)

    return respond


def work_shortcut(get_response: Handler) -> Handler:
    """Takes the annotator's API past sessions, messages and static files, which it never uses."""

    def respond(request: HttpRequest) -> HttpResponse:
        if not request.path_info.startswith("/api/v1/work"):
            return get_response(request)
        match = resolve(request.path_info, "annotations.collection.urls")
        language = get_language_from_request(request)
        if language != get_language():
            activate(language)
        with use_language(language):
            try:
                return match.func(request, **match.kwargs).render()
            except Exception as error:
                if response := _storage_failure(request, error):
                    return response
                raise

    return respond


class StorageFailure(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return _storage_failure(request, error)


def _storage_failure(request: HttpRequest, error: Exception) -> HttpResponse | None:
    """Answers 503 when the database is down or the disk is full, so that clients try again."""
    disk_full = isinstance(error, OSError) and error.errno == errno.ENOSPC
    if not (disk_full or isinstance(error, OperationalError | InterfaceError)):
        return None
    logger.error("Storage failed: %s", error)
    detail = _(
        "The server cannot store anything just now: its disk may be full or its database "
        "down. Please try again in a moment."
    )
    return _problem(request, detail, 503)


def _problem(request: HttpRequest, detail: str, status: int) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": detail}, status=status)
    return HttpResponse(detail, "text/plain; charset=utf-8", status=status)
