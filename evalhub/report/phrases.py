"""What a report says in words: translatable sentences, and why a figure is undefined."""

from typing import Any

from evalhub.phrases import Phrase, phrase, translated

__all__ = ["Phrase", "phrase", "translated", "undefined"]


def undefined(reason: str) -> dict[str, Any]:
    """A figure that cannot be computed."""
    return {"value": None, "reason": reason}
