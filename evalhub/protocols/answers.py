"""What an answer may hold, and what is measured from it."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from evalhub.core.i18n import _

SCREEN_KEY = "task"
"""The key of answers about the whole screen, beside the outputs' `a`, `b`, …"""

Answers = dict[str, dict[str, Any]]

# PostgreSQL stores no NUL, and UTF-8 has no lone surrogate.
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


class InvalidAnswer(ValueError):
    """A refused submit. `errors` has a message for each output's key and question."""

    def __init__(self, errors: dict[str, dict[str, str]]) -> None:
        self.errors = errors
        super().__init__(_("Some answers are missing or not valid."))


class InvalidValue(ValueError):
    """One refused value. The message tells the annotator what to do."""


@dataclass(frozen=True, slots=True)
class Measurement:
    """One observation of an output. `extra` holds further columns, each a string or a number."""

    key: str
    criterion: str
    value: float | str
    part: str = ""
    extra: dict[str, Any] = field(default_factory=dict)


def clean_number(value: object, minimum: float, maximum: float) -> float:
    # Comparing refuses NaN and the infinities too.
    if isinstance(value, int | float) and not isinstance(value, bool):  # noqa: SIM102
        if minimum <= value <= maximum:
            return value
    raise InvalidValue(
        _("Give a number from %(minimum)s to %(maximum)s.")
        % {"minimum": minimum, "maximum": maximum}
    )


def clean_integer(value: object, minimum: int, maximum: int) -> int:
    number = clean_number(value, minimum, maximum)
    if number != int(number):
        raise InvalidValue(_("Give a whole number."))
    return int(number)


def clean_text(value: object, limit: int, *, may_be_blank: bool = False) -> str:
    if not isinstance(value, str) or not (may_be_blank or value.strip()):
        raise InvalidValue(_("Write some text."))
    if len(value) > limit:
        raise InvalidValue(_("Write at most %(limit)s characters.") % {"limit": limit})
    if _UNSTORABLE.search(value):
        raise InvalidValue(_("The text holds a broken character. Remove it."))
    return value


def clean_option(value: object, options: Collection[str]) -> str:
    if not isinstance(value, str) or value not in options:
        raise InvalidValue(_("Choose one of the options."))
    return value


def clean_list(value: object, limit: int) -> list[Any]:
    if not isinstance(value, list) or len(value) > limit:
        raise InvalidValue(_("Give a list of at most %(limit)s entries.") % {"limit": limit})
    return value


def clean_mapping(value: object, keys: Collection[str]) -> Mapping[str, Any]:
    if not isinstance(value, dict) or not all(key in keys for key in value):
        raise InvalidValue(
            _("Give an object with no other keys than these: %(keys)s.") % {"keys": ", ".join(keys)}
        )
    return value
