"""Translations for the library, from the catalogue that Django also reads."""

import gettext
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

LOCALE_DIR = Path(__file__).parents[1] / "locale"
LANGUAGES = {"en": "English", "zh-hans": "简体中文"}

_language: ContextVar[str] = ContextVar("language", default="en")


@cache
def _catalogue(language: str) -> gettext.NullTranslations:
    code, _separator, script = language.partition("-")
    locale = f"{code}_{script.title()}" if script else code
    return gettext.translation("django", LOCALE_DIR, [locale], fallback=True)


def current_language() -> str:
    return _language.get()


@contextmanager
def use_language(language: str) -> Iterator[None]:
    token = _language.set(language)
    try:
        yield
    finally:
        _language.reset(token)


def _(message: str) -> str:
    # gettext answers the empty string with the catalogue's header.
    return message and _catalogue(_language.get()).gettext(message)


def ngettext(singular: str, plural: str, count: int) -> str:
    return _catalogue(_language.get()).ngettext(singular, plural, count)


def gettext_noop(message: str) -> str:
    """Mark a constant for the catalogue; translate it with `_` where it is shown."""
    return message
