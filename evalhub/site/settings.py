"""Django's settings. docs/reference/server.md lists the environment variables."""

from os import environ
from urllib.parse import urlsplit

import dj_database_url
from django.contrib.messages.constants import ERROR, INFO, SUCCESS, WARNING

from evalhub.core import i18n, paths
from evalhub.core.version import __version__
from evalhub.site.home import home_folder, keep_database_private, private_folder, secret_key


def _listed(name: str) -> list[str]:
    return environ.get(name, "").replace(",", " ").split()


EVALHUB_HOME = home_folder()
EVALHUB_PUBLIC_URL = environ.get("EVALHUB_PUBLIC_URL", "").rstrip("/")
EVALHUB_ALLOWED_ENDPOINTS = _listed("EVALHUB_ALLOWED_ENDPOINTS")
EVALHUB_PROLIFIC_API = environ.get("EVALHUB_PROLIFIC_API", "")
EVALHUB_LEASE_SECONDS = float(environ.get("EVALHUB_LEASE_SECONDS", 30 * 60))
EVALHUB_JOB_SILENCE_SECONDS = float(environ.get("EVALHUB_JOB_SILENCE_SECONDS", 60))

SECRET_KEY = environ.get("EVALHUB_SECRET_KEY") or secret_key(EVALHUB_HOME)
DEBUG = False

_public = urlsplit(EVALHUB_PUBLIC_URL)
# A laptop in a classroom answers to whatever address the network gave it.
ALLOWED_HOSTS = [_public.hostname, "localhost", "127.0.0.1"] if _public.scheme == "https" else ["*"]
CSRF_TRUSTED_ORIGINS = [f"{_public.scheme}://{_public.netloc}"] if EVALHUB_PUBLIC_URL else []
if _public.scheme == "https":
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_HOST = _public.netloc
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "rest_framework",
    "drf_spectacular",
    "annotations.accounts",
    "annotations.jobs",
    "annotations.campaigns",
    "annotations.keys",
    "annotations.collection",
    "annotations.analysis",
    "annotations.quality",
    "annotations.crowd",
    "annotations.prolific",
    "annotations.studio",
    "annotations.planning",
    "annotations.metrics",
    "annotations.judges",
    "annotations.assignments",
    "annotations.rounds",
    "annotations.series",
    "annotations.outputs",
    "annotations.handover",
    "annotations.submissions",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "evalhub.site.middleware.content_security_policy",
    "evalhub.site.middleware.work_shortcut",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "evalhub.site.middleware.library_language",
    "evalhub.site.middleware.size_limit",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "evalhub.site.middleware.StorageFailure",
]
MESSAGE_TAGS = {INFO: "good", SUCCESS: "good", WARNING: "warn", ERROR: "bad"}
ROOT_URLCONF = "evalhub.site.urls"
WSGI_APPLICATION = "evalhub.wsgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [paths.TEMPLATES],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.i18n",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

_database: dict = (
    dict(dj_database_url.parse(environ["DATABASE_URL"]))
    if environ.get("DATABASE_URL")
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": EVALHUB_HOME / "evalhub.sqlite3"}
)
if _database["ENGINE"].endswith("sqlite3"):
    keep_database_private(_database["NAME"])
    _database["CONN_MAX_AGE"] = None
    _database["OPTIONS"] = {
        # A deferred transaction that turns into a write fails at once if another is writing.
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": (
            "PRAGMA journal_mode=WAL;PRAGMA synchronous=FULL;PRAGMA cache_size=-32000;"
            "PRAGMA secure_delete=ON"  # Or an erased name would stay in the file.
        ),
    }
else:
    _database["ENGINE"] = "evalhub.site.postgresql"
    _database["OPTIONS"] = {
        # The next request connects afresh. The pool's own retries would grow minutes apart.
        "pool": {"min_size": 1, "max_size": 20, "timeout": 10, "reconnect_timeout": 1},
        **_database.get("OPTIONS", {}),
    }
DATABASES = {"default": _database}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

CELERY_BROKER_URL = (
    environ.get("CELERY_BROKER_URL") or f"sqla+sqlite:///{EVALHUB_HOME / 'broker.sqlite3'}"
)
if CELERY_BROKER_URL.startswith("sqla+sqlite:///"):
    keep_database_private(CELERY_BROKER_URL.removeprefix("sqla+sqlite:///"))

AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "accounts:sign-in"
LOGIN_REDIRECT_URL = "/"

EMAIL_HOST = environ.get("EMAIL_HOST", "")
EMAIL_PORT = int(environ.get("EMAIL_PORT", 587))
EMAIL_HOST_USER = environ.get("EMAIL_HOST_USER", "")
EMAIL_HOST_PASSWORD = environ.get("EMAIL_HOST_PASSWORD", "")
EMAIL_USE_TLS = EMAIL_PORT == 587
EMAIL_USE_SSL = EMAIL_PORT == 465
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = environ.get("EMAIL_FROM", "evalhub@localhost")

LANGUAGE_CODE = "en"
LANGUAGES = list(i18n.LANGUAGES.items())
LOCALE_PATHS = [i18n.LOCALE_DIR]
TIME_ZONE = "UTC"

STATIC_URL = "/static/"
STATICFILES_DIRS = [paths.STATIC]
# Served where they lie: there is no build step, so nothing to collect.
STATICFILES_FINDERS = ["django.contrib.staticfiles.finders.FileSystemFinder"]
WHITENOISE_USE_FINDERS = True
MEDIA_ROOT = private_folder(EVALHUB_HOME / "files")
DATA_UPLOAD_MAX_NUMBER_FILES = 500

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "annotations.accounts.authentication.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    # Rate limits believe X-Forwarded-For only from the proxy that an https address implies.
    "NUM_PROXIES": int(environ.get("EVALHUB_PROXIES", _public.scheme == "https")),
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    # `?format=` names an export's format.
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "EvalHub",
    "DESCRIPTION": "Researchers and annotators each send `Authorization: Bearer TOKEN`.",
    "VERSION": __version__,
    "COMPONENT_SPLIT_REQUEST": True,
    "OAS_VERSION": "3.1.0",
    "SERVE_INCLUDE_SCHEMA": False,
    "SCHEMA_PATH_PREFIX": "/api/v1",
    # Choices stay in their fields, where two fields called `state` cannot collide.
    "POSTPROCESSING_HOOKS": [],
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {
            "class": "evalhub.site.logs.WithoutSecrets",
            "format": "%(asctime)s %(levelname)s %(name)s: %(message)s",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
    },
}
