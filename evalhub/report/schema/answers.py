"""What raters answered and wrote, before any model is fitted to it."""

from typing import TypedDict


class Band(TypedDict):
    """From `low` up to, but without, `below`. Without `below`, only `low` itself, or all above."""

    low: float
    below: float | None
    is_single: bool


class SystemAnswers(TypedDict):
    system: str
    counts: list[int]


class Distribution(TypedDict):
    bands: list[Band]
    systems: list[SystemAnswers]


class AskedWhen(TypedDict):
    """Why a criterion has fewer answers than the study has judgments."""

    show_if: dict[str, list[str]]
    """Earlier questions by their titles, each with the answers for which it was asked."""
    optional: bool


class Comment(TypedDict):
    item: str
    systems: list[str]
    rater: str
    text: str


class Comments(TypedDict):
    criterion: str
    """Empty for a file's `comment` column."""
    n: int
    shown: list[Comment]
