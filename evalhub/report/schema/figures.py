"""The parts that several results are made of."""

from typing import NotRequired, TypedDict

from evalhub.core.criteria import JudgmentUnit, Level


class Figure(TypedDict):
    """A number, or None and the reason."""

    value: float | None
    low: NotRequired[float | None]
    high: NotRequired[float | None]
    n: NotRequired[int]
    reason: NotRequired[str | None]


class CriterionName(TypedDict):
    name: str
    label: str
    level: Level


class Sizes(TypedDict):
    n: int
    unit: JudgmentUnit
    """What `n` counts."""
    n_parts: int
    """The answers about single turns or content units that those hold."""
    n_items: int
    n_outputs: int
    n_raters: int
    raters_named: bool
    raters_per_output: float
    raters_per_screen: float | None
    """For comparisons and rankings: of one set of outputs."""


class Quote(TypedDict):
    text: str
    source: str
