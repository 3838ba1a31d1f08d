"""Systems, the tests between them, and where their order comes from."""

from collections.abc import Mapping, Sequence
from typing import NotRequired, TypedDict

from evalhub.report.schema.figures import Figure, Quote


class Place(TypedDict):
    cluster: int
    rank_range: tuple[int, int]


class System(Place):
    name: str
    score: float
    low: float | None
    high: float | None
    n: int
    raw: float | None
    standard_error: float | None
    df: float | None
    reason: str | None
    these_raters: Place | None
    """By the tests for these raters, where the method has them."""
    n_pairs: NotRequired[int]
    bradley_terry: NotRequired[float | None]
    expected_wins: NotRequired[float | None]
    trueskill: NotRequired[float | None]


class Test(TypedDict):
    low: float | None
    high: float | None
    p: float | None
    p_adjusted: float | None
    significant: bool


class Pair(Test):
    """Its own test is for other raters and other items."""

    a: str
    b: str
    difference: float | None
    standard_error: float | None
    df: float | None
    effect_size: float | None
    reason: str | None
    these_raters: Test
    wins: int
    ties: int
    losses: int


class Method(TypedDict):
    name: str
    axis: str
    description: str
    variances: Mapping[str, float]


class WithExcluded(TypedDict):
    systems: list[System]
    same_order: bool
    same_clusters: bool


class PlainMean(TypedDict):
    name: str
    raw: float | None


class TagGroup(TypedDict):
    value: str
    n_items: int
    systems: Sequence[System | PlainMean]
    bounds: NotRequired[list[float]]
    """The lowest and the highest number in it, where it is a third of a numeric tag."""


class TagSplit(TypedDict):
    tested: bool
    n_values: int
    groups: list[TagGroup]
    are_tasks: NotRequired[bool]
    """For documents: whether each is a task, with its trials as items."""


class ScoredText(TypedDict):
    system: str
    score: float
    text: str


class Loss(Quote):
    system: str
    item: str
    gap: float
    score: float
    n: int
    best: ScoredText


class RaterChange(TypedDict):
    rater: str
    best: str
    clusters: Sequence[Sequence[str]]
    refitted: bool


class DropOneRater(Figure, total=False):
    """`value` is whether the clusters stay as they are whichever one rater is left out."""

    same_top_cluster: bool
    refitted: int
    changes: list[RaterChange]


class Diagnosis(TypedDict):
    by_tag: dict[str, TagSplit]
    losses: list[Loss]
    drop_one_rater: DropOneRater
    length_bias: Figure
    position_bias: Figure
