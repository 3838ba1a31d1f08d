"""Dependency parses in CoNLL-U, with each word's place in the text without its spaces."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from evalhub.core.i18n import _
from evalhub.errors import InputError

_COLUMNS = 10
_ID = re.compile(r"([0-9]{1,6})(?:([-.])([0-9]{1,6}))?")
ELSEWHERE = "_"
"""The head of a word, where that lies in another of the gold's sentences."""


@dataclass(slots=True)
class Word:
    columns: list[str]
    start: int
    end: int
    """Those of its whole token."""
    line: int
    token: str = ""
    """The token that it is part of, if that holds several words."""

    @property
    def form(self) -> str:
        return self.columns[1]

    @property
    def head(self) -> int | None:
        """From 1, with 0 for the root."""
        return int(self.columns[6]) if self.columns[6].isdecimal() else None

    @property
    def relation(self) -> str:
        return self.columns[7].partition(":")[0]


@dataclass
class Sentence:
    line: int
    comments: dict[str, str] = field(default_factory=dict)
    words: list[Word] = field(default_factory=list)
    characters: str = ""


def sentences_in(lines: Iterable[str]) -> Iterator[Sentence]:
    """Places count from each sentence's start. An error names its line, but no file."""
    block: list[tuple[int, str]] = []
    for number, line in enumerate([*lines, ""], 1):
        if line.strip():
            block.append((number, line))
        elif block:
            if (sentence := _sentence(block)).words:
                yield sentence
            block = []


def _sentence(block: list[tuple[int, str]]) -> Sentence:
    sentence = Sentence(block[0][0])
    token, last_of_token, start = "", 0, 0
    for number, line in block:
        if line.startswith("#"):
            key, _sign, value = line[1:].partition("=")
            sentence.comments[key.strip()] = value.strip()
            continue
        columns = line.strip().split("\t")
        if len(columns) != _COLUMNS or not (found := _ID.fullmatch(columns[0])):
            message = _("A word's line needs its number and nine more columns, with tabs between.")
            raise InputError(message, line=number)
        if found[2] == ".":
            continue
        place = len(sentence.words) + 1
        if int(found[1]) != place:
            message = _("This should be word %(place)s. End each sentence with an empty line.")
            raise InputError(message % {"place": place}, line=number)
        if place > last_of_token:
            start = len(sentence.characters)
            sentence.characters += "".join(columns[1].split())
            token, last_of_token = (columns[1], int(found[3])) if found[2] else ("", place)
        if not found[2]:
            sentence.words.append(Word(columns, start, len(sentence.characters), number, token))
    return sentence
