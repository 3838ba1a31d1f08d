"""What a report says in words: sentences that are stored once and read in any language."""

from collections.abc import Iterable

from evalhub.core.phrases import Phrase, phrase, translated

__all__ = ["Phrase", "phrase", "prose", "translated"]


def prose(sentences: Iterable[str]) -> str:
    """Sentences in a row. A Chinese full stop brings its own space."""
    return "".join(one if one.endswith("。") else f"{one} " for one in sentences if one).rstrip()
