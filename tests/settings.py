"""The site's settings in a home of their own, for tests that run Django in this process."""

import atexit
import os
import shutil
import tempfile

_home = tempfile.mkdtemp(prefix="evalhub-tests-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)
for _name in ("DATABASE_URL", "CELERY_BROKER_URL", "EVALHUB_PUBLIC_URL"):
    os.environ.pop(_name, None)
os.environ["EVALHUB_HOME"] = _home
if os.environ.get("EVALHUB_TEST_DATABASE") == "postgresql":
    # A fixture starts the server and fills in its port.
    os.environ["DATABASE_URL"] = "postgres://postgres@127.0.0.1/postgres"

from evalhub.site.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
