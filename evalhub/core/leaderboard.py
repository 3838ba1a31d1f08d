"""Systems ranked by one metric. At run time these are plain dictionaries, as in JSON."""

from typing import Literal, TypedDict

Unit = Literal["item", "document"]


class RankedSystem(TypedDict):
    """One system's score with its 95% interval, which is None where it cannot be estimated."""

    name: str
    score: float
    low: float | None
    high: float | None
    n: int
    cluster: int
    rank_range: list[int]


class Difference(TypedDict):
    """`a` minus `b`, where `a` is ranked higher."""

    a: str
    b: str
    difference: float | None
    low: float | None
    high: float | None
    p: float | None
    p_adjusted: float | None
    significant: bool


class AgainstField(RankedSystem):
    field: float | None
    """The mean of the other systems."""
    gap_low: float | None
    gap_high: float | None
    """The interval of `score` minus `field`."""


class Slice(TypedDict):
    """The items that have one value of a tag."""

    tag: str
    value: str
    systems: list[AgainstField]


class Leaderboard(TypedDict):
    metric: str
    higher_is_better: bool
    signature: str
    landmarks: dict[str, float]
    unit: Unit | Literal["task"]
    """What was resampled. A task is resampled with all its trials."""
    n_units: int
    n_items: int
    is_complete: bool
    """Whether every system was scored on the same items."""
    systems: list[RankedSystem]
    comparisons: list[Difference]
    by_tag: list[Slice]
