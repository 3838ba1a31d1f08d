"""A form that arrives twice, by a double click or a reload, is acted on once."""

import hashlib
import json
import time
from collections.abc import Callable
from datetime import timedelta
from functools import wraps
from typing import Any

from django.contrib import messages
from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponseRedirect
from django.http.response import HttpResponseBase
from django.utils import timezone

from annotations.accounts.keys import secret_digest
from annotations.accounts.models import LastForm

View = Callable[..., HttpResponseBase]
_REMEMBERED = timedelta(minutes=1)
_POLL_SECONDS = 0.1


def once(view: View) -> View:
    """A repeat of a researcher's last form gets the first one's redirect and messages.

    Each rendering of a form has its own CSRF token, so the same values from a new page are no
    repeat. A refusal did nothing, and is not remembered.
    """

    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        user = request.user
        if not (isinstance(user, User) and "csrfmiddlewaretoken" in request.POST):
            return view(request, *args, **kwargs)
        form = _digest(request)
        sent = LastForm.objects.filter(user=user, digest=form)
        while not _is_first(user, form):
            if done := sent.exclude(location="").first():
                for level, text in done.messages:
                    messages.add_message(request, level, text)
                return HttpResponseRedirect(done.location)
            time.sleep(_POLL_SECONDS)
        response = None
        try:
            response = view(request, *args, **kwargs)
            return response
        finally:
            _remember(request, sent, response)

    return guarded


def show_once(request: HttpRequest, name: str, secret: str) -> None:
    """Keep a new secret for the page after the redirect, which takes it with `session.pop`."""
    request.session[name] = secret
    # A double click's second request may get there before this one has ended.
    request.session.save()


def _digest(request: HttpRequest) -> str:
    files = [(name, list(map(_file_digest, own))) for name, own in request.FILES.lists()]
    return secret_digest(json.dumps([request.path, list(request.POST.lists()), files]))


def _file_digest(file: UploadedFile) -> str:
    """Of its content, since a corrected file may have the same name and size."""
    digest = hashlib.sha256()
    for chunk in file.chunks():
        digest.update(chunk)
    file.seek(0)
    return f"{digest.hexdigest()} {file.name}"


def _is_first(user: User, form: str) -> bool:
    now = timezone.now()
    LastForm.objects.get_or_create(user=user)
    other = LastForm.objects.filter(~Q(digest=form) | Q(time__lt=now - _REMEMBERED), user=user)
    return bool(other.update(digest=form, time=now, location="", messages=[]))


def _remember(
    request: HttpRequest, sent: QuerySet[LastForm], response: HttpResponseBase | None
) -> None:
    if isinstance(response, HttpResponseRedirect):
        storage: Any = messages.get_messages(request)
        said = [(message.level, str(message)) for message in storage]
        storage.used = False
        if all(level < messages.ERROR for level, _text in said):
            sent.update(location=response.url, messages=said)
            return
    sent.update(digest="")
