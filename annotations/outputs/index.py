"""A study's index: a small database of its own, in which outputs are searched and filtered.

Like a report, it is a function of the `Study`, so it may be deleted at any time. Being a file, it
serves campaigns and uploads alike, and writing it never holds up an annotator.
"""

import json
import re
import sqlite3
import unicodedata
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from evalhub.core.criteria import Criterion
from evalhub.metrics.variants import name_by_signature

SCHEMA = """
CREATE TABLE contents (json TEXT);
CREATE TABLE items (
    id INTEGER PRIMARY KEY, key TEXT, document TEXT, length REAL, words TEXT, source TEXT
);
CREATE TABLE outputs (
    id INTEGER PRIMARY KEY, key TEXT, item INTEGER, card INTEGER, stored INTEGER,
    is_placeholder INTEGER, disagreement REAL
);
CREATE TABLE texts (output INTEGER PRIMARY KEY, words TEXT, text TEXT);
CREATE TABLE systems (output INTEGER, name TEXT);
CREATE TABLE tags (output INTEGER, name TEXT, value TEXT);
CREATE TABLE metrics (output INTEGER, name TEXT, value REAL);
CREATE TABLE means (output INTEGER, name TEXT, value REAL);
CREATE TABLE answers (
    output INTEGER, rater TEXT, criterion TEXT, part TEXT, value, counts INTEGER, task TEXT,
    extra TEXT
);
CREATE TABLE writings (output INTEGER, rater TEXT, is_comment INTEGER, words TEXT, text TEXT);
CREATE TABLE errors (output INTEGER, rater TEXT, counts INTEGER, category TEXT, severity TEXT);
CREATE TABLE disputes (output INTEGER, criterion TEXT, part TEXT, rival TEXT);
CREATE TABLE verdicts (
    output INTEGER, giver TEXT, criterion TEXT, part TEXT, value, task TEXT, extra TEXT
);
"""
BY_OUTPUT = (
    *("systems", "tags", "metrics", "means", "answers", "writings", "errors", "disputes"),
    "verdicts",
)
SUFFIX = f".{zlib.crc32(SCHEMA.encode()):08x}.index"
"""A release with other tables finds no index, and makes its own."""
OF_SCREEN = "about_the_screen"
"""Marks an answer that stands with each output of its screen."""

_ARABIC_VOWELS_AND_STRETCH = re.compile("[\u0640\u064b-\u0652]")
_APOSTROPHES = str.maketrans("’‘", "''")


def searchable(text: str) -> str:
    """The same for texts that differ only in case, width, spacing or Arabic vowel marks."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    if not folded.isascii():
        folded = _ARABIC_VOWELS_AND_STRETCH.sub("", folded).translate(_APOSTROPHES)
    return " ".join(folded.split())


@dataclass(frozen=True)
class Contents:
    """What an index was made from, and what there is to filter by."""

    fingerprint: str
    seconds: float
    criteria: dict[str, Criterion]
    language: str
    source_language: str
    systems: list[str]
    raters: list[str]
    tags: dict[str, list[str]]
    metrics: list[str]
    labels: list[str]
    categories: list[str]
    severities: list[str]
    outputs_a_card: float
    signatures: dict[str, str] = field(default_factory=dict)
    """By metric."""

    def metric_label(self, name: str) -> str:
        return name_by_signature(name, self.signatures.get(name, ""))


class Index:
    def __init__(self, path: Path) -> None:
        # A new index replaces the file, and never changes it.
        self.connection = sqlite3.connect(
            f"{path.resolve().as_uri()}?immutable=1", uri=True, check_same_thread=False
        )
        self.connection.execute("PRAGMA temp_store = MEMORY")
        fields = json.loads(self.rows("SELECT json FROM contents")[0][0])
        criteria = {
            name: Criterion(**one | {"derived_from": tuple(one["derived_from"])})
            for name, one in fields["criteria"].items()
        }
        self.contents = Contents(**fields | {"criteria": criteria})

    @classmethod
    def at(cls, path: Path) -> Self | None:
        """None if it is missing, or a crash has cut it short."""
        try:
            return cls(path) if path.exists() else None
        except sqlite3.DatabaseError:
            return None

    def rows(self, sql: str, *parameters: Any) -> list[Any]:
        return self.connection.execute(sql, parameters).fetchall()

    def close(self) -> None:
        self.connection.close()


ONE_OF = "IN (SELECT value FROM json_each(?))"


def listed(values: Iterable[object]) -> str:
    """The parameter of `ONE_OF`, which takes any number of values."""
    return json.dumps(list(values), ensure_ascii=False)
