"""Sentences stored in a report, which is computed once and read in any language."""

from collections.abc import Mapping
from typing import Any

from evalhub.core.i18n import _

WITHHELD = "[withheld]"
"""In a released study, stands for a text that was not released."""


class Phrase(str):
    """English text that remembers the message and the values it was made from."""

    message: str
    values: Mapping[str, Any]


def phrase(message: str, **values: Any) -> Phrase:
    """Use in place of `_(message) % values` for text that goes into a report's data."""
    text = Phrase(message % values if values else message)
    text.message, text.values = message, values
    return text


def translated(text: str) -> str:
    """Stored text in the reader's language."""
    if not isinstance(text, Phrase) or not text.values:
        return _(text)
    values = {
        name: translated(value) if isinstance(value, Phrase) else value
        for name, value in text.values.items()
    }
    return _(text.message) % values
