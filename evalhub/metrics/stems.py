"""Stemmers by language. A text without a stated language is taken for English."""

from collections.abc import Callable
from functools import cache, lru_cache

_SNOWBALL = {
    "ar": "arabic",
    "da": "danish",
    "de": "german",
    "es": "spanish",
    "fi": "finnish",
    "fr": "french",
    "hu": "hungarian",
    "it": "italian",
    "nb": "norwegian",
    "nl": "dutch",
    "no": "norwegian",
    "pt": "portuguese",
    "ro": "romanian",
    "ru": "russian",
    "sv": "swedish",
}


def is_english(language: str) -> bool:
    return language in ("", "en")


def stemmer_name(language: str) -> str:
    return "porter" if is_english(language) else _SNOWBALL.get(language, "no")


@cache
def stemmer(language: str) -> Callable[[str], str]:
    """Words stay as they are in a language that has no stemmer."""
    name = stemmer_name(language)
    if name == "no":
        return str
    # NLTK takes a second to import.
    from nltk import PorterStemmer, SnowballStemmer

    return lru_cache(maxsize=2**16)(
        (PorterStemmer() if name == "porter" else SnowballStemmer(name)).stem
    )
