"""The application as `evalhub serve` runs it, in a child process."""

import gc

from django.conf import settings
from django.urls import get_resolver

from evalhub.site.child_processes import end_with_parent

end_with_parent()
# A tunnel sees to HTTPS for everyone else; the owner still comes in on localhost.
settings.SECURE_SSL_REDIRECT = False

from evalhub.wsgi import application  # noqa: E402

# Load the views now, so that the first annotators do not wait for that.
get_resolver().url_patterns  # noqa: B018
# What is loaded by now stays, and looking through it for garbage would stall every request.
gc.freeze()

__all__ = ["application"]
