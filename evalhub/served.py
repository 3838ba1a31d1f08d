"""The application as `evalhub serve` runs it, in a child process."""

import gc
import multiprocessing
import os
import threading

from django.conf import settings
from django.urls import get_resolver


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)


threading.Thread(target=_end_with_parent, daemon=True).start()
# A tunnel sees to HTTPS for everyone else; the owner still comes in on localhost.
settings.SECURE_SSL_REDIRECT = False

from evalhub.wsgi import application  # noqa: E402

# Load the views now, so that the first annotators do not wait for that.
get_resolver().url_patterns  # noqa: B018
# What is loaded by now stays, and looking through it for garbage would stall every request.
gc.freeze()

__all__ = ["application"]
