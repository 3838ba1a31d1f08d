"""Keeping from Markdown what it would swallow: formulas, products, and names like `__init__`.

A masked text is as long as the original, so an offset means the same in both.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from evalhub.protocols.markup.formulas import OPENER, formula_at, mathml

_MASK = "\ue000"
_SPECIAL = re.compile(rf"`+|\\\\|\\[*_`#|$~]|{OPENER}")
_LITERAL = re.compile(
    r"""
      (?<=[A-Za-z\d)\]])\*\*?(?=[A-Za-z\d(])        # 2*3, x**2
    | (?<![A-Za-z\d_])__[a-z]\w*__                  # __init__
    | (?<=/)\*+(?=[./]) | (?<=\s)\*(?=\.\w)         # src/*.py
    | ^[ ]{0,3}>(?=[\d=]|\$\d) | ^>>>(?=\ )         # >5 mg, >>> 1 + 1
    | (?<=\d\n)[ ]*[-+*](?=\ +[\d.,]+\ *\n\ *[-=_]{2})  # a sum in columns
    | \A\s*[-+*>\#_]+\s*\Z                          # a sign that is the whole answer
    | ^\#(?=\ .*\n[ \t]*(?:(?:def|class|import|from|for|if|while)\ |[\w.]+(?:\(|\ =\ )))
    """,
    re.VERBOSE | re.MULTILINE,
)
# In `C:\Users\*` or `%TEMP%\_old` a backslash parts folders, and escapes nothing.
_WINDOWS_PATH = re.compile(r"(?:\b[A-Za-z]:|%\w+%|\\(?:[\w.$()-]+ ){0,2}[\w.$()-]+)\Z")
_LONGEST_FOLDER_NAME = 80
_BOLD = re.compile(r"\*\*([^*\s](?:[^*\n]{0,300}[^*\s])?)\*\*")


@dataclass(frozen=True, slots=True)
class Inset:
    """A stretch that is not shown letter for letter: a formula, or an escape's backslash."""

    start: int
    end: int
    html: str = ""


def masked(text: str, prose: Iterable[tuple[int, int]]) -> tuple[str, list[Inset]]:
    """`prose` gives the stretches outside code blocks."""
    letters, insets = list(text), []
    for first, last in prose:
        for start, end, inset in _specials(text, first, last):
            letters[start:end] = _MASK * (end - start)
            if inset:
                insets.append(inset)
        for start, end in _literals("".join(letters[first:last])):
            letters[first + start : first + end] = _MASK * (end - start)
    return "".join(letters), insets


def _specials(text: str, at: int, limit: int) -> Iterator[tuple[int, int, Inset | None]]:
    while found := _SPECIAL.search(text, at, limit):
        sign, start, at = found[0], found.start(), found.end()
        if sign[0] == "`":
            closing = re.compile(rf"([^\n]{{1,2000}}?)(?<!`){sign}(?!`)").match(text, at, limit)
            yield (*(closing.span(1) if closing else found.span()), None)
            at = closing.end() if closing else at
        elif formula := formula_at(text, start, sign, limit):
            at, html = formula.end, mathml(formula)
            yield start, at, Inset(start, at, html) if html else None
        elif sign[0] == "\\" and sign[1] in "*_`#|$~":
            yield start, at, None if _is_in_a_path(text, start) else Inset(start, start + 1)


def _is_in_a_path(text: str, backslash: int) -> bool:
    if re.match(r"\*\.[\w*]", text[backslash + 1 : backslash + 4]):
        return text[max(0, backslash - 1) : backslash].strip() != ""
    found = _WINDOWS_PATH.search(text, max(0, backslash - _LONGEST_FOLDER_NAME), backslash)
    # What follows another escape, as in `a\_b\_c`, is no folder.
    return bool(found and not found[0].startswith(("\\_", "\\$")))


def _literals(text: str) -> Iterator[tuple[int, int]]:
    bold = set()
    for found in _BOLD.finditer(text):
        before = text[max(0, found.start() - 1) : found.start()]
        if before.isascii() and (before.isalnum() or before in (")", "]", "/")):
            continue
        bold.add(found.end(1))
        # Punctuation beside the stars would undo them where no space follows, as in Chinese.
        for edge in (found.start(1), found.end(1) - 1):
            if text[edge] not in "`_~|":
                yield edge, edge + 1
    yield from (found.span() for found in _LITERAL.finditer(text) if found.start() not in bold)
