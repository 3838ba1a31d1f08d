"""Splitting text into tokens, in scripts with and without spaces."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice

import regex

_CHINESE = frozenset({"zh", "zho", "chi", "cmn", "yue", "wuu", "lzh", "chinese"})
_ALIASES = dict.fromkeys(_CHINESE, "zh") | {
    "jpn": "ja",
    "japanese": "ja",
    "tha": "th",
    "thai": "th",
    "khm": "km",
    "lao": "lo",
    "mya": "my",
    "bod": "bo",
    "eng": "en",
    "english": "en",
}
_SCRIPTS = {
    "zh": r"\p{Han}",
    "ja": r"\p{Hiragana}\p{Katakana}ー",
    "th": r"\p{Thai}",
    "km": r"\p{Khmer}",
    "lo": r"\p{Lao}",
    "my": r"\p{Myanmar}",
    "bo": r"\p{Tibetan}",
}
_UNSPACED = "".join(_SCRIPTS.values())
_LETTER = r"\p{L}\p{M}\p{N}"
_UNSPACED_LETTER = regex.compile(rf"[[{_UNSPACED}]&&[{_LETTER}]]\p{{M}}*", regex.V1)
_SPACED_WORD = regex.compile(rf"[[{_LETTER}]--[{_UNSPACED}]]+", regex.V1)
_WORD = regex.compile(f"{_SPACED_WORD.pattern}|{_UNSPACED_LETTER.pattern}", regex.V1)
_ASCII_SEPARATORS = {code: " " for code in range(128) if not chr(code).isalnum()}
_LINES_TO_GUESS_FROM = 500


def base_language(language: str) -> str:
    """The bare code of a language tag: `zh` for `zh-Hans`, `zho_Hans` or `cmn`."""
    code = language.strip().lower().replace("_", "-").partition("-")[0]
    return _ALIASES.get(code, code)


def is_unspaced(language: str) -> bool:
    """Whether the language is written without spaces between its words."""
    return base_language(language) in _SCRIPTS


def guess_unspaced_language(texts: Iterable[str]) -> str:
    """The language of texts that are mostly in a script without spaces; otherwise empty."""
    sample = " ".join(islice(texts, _LINES_TO_GUESS_FROM))
    if len(_UNSPACED_LETTER.findall(sample)) <= len(_SPACED_WORD.findall(sample)):
        return ""
    counts = {code: len(regex.findall(f"[{script}]", sample)) for code, script in _SCRIPTS.items()}
    # Japanese can hold more Han characters than kana.
    counts["ja"] *= 10
    return max(counts, key=counts.__getitem__)


def characters(text: str) -> list[str]:
    """Every character but white space."""
    return list("".join(text.split()))


def space_out(text: str) -> str:
    """Put spaces around each letter of a script that has none."""
    return text if text.isascii() else _UNSPACED_LETTER.sub(r" \g<0> ", text)


def tokens(text: str, pretokenized: bool = False) -> list[str]:
    """What lies between spaces, punctuation included. Unspaced scripts go letter by letter."""
    return (text if pretokenized else space_out(text)).split()


def words(text: str, pretokenized: bool = False) -> list[str]:
    """Lower-cased runs of letters and digits. Unspaced scripts go letter by letter."""
    lowered = text.lower()
    if pretokenized:
        return lowered.split()
    if lowered.isascii():
        return lowered.translate(_ASCII_SEPARATORS).split()
    return _WORD.findall(lowered)


def ngrams(sequence: Sequence[str], order: int) -> Counter[tuple[str, ...]]:
    return Counter(zip(*(sequence[start:] for start in range(order)), strict=False))


def shared_count(first: Counter, second: Counter) -> int:
    """The size of the intersection of two multisets."""
    return sum(min(first[key], second[key]) for key in first.keys() & second.keys())
