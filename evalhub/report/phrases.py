"""What a report says in words: translatable sentences, and why a figure is undefined."""

from collections.abc import Iterable
from typing import Any

from evalhub.phrases import Phrase, phrase, translated

__all__ = ["Phrase", "phrase", "prose", "translated", "undefined"]


def undefined(reason: str) -> dict[str, Any]:
    """A figure that cannot be computed."""
    return {"value": None, "reason": reason}


def prose(sentences: Iterable[str]) -> str:
    """Sentences in a row. A Chinese full stop brings its own space."""
    return "".join(one if one.endswith("。") else f"{one} " for one in sentences if one).rstrip()
