"""Rankings beside the main one: with a judge's help, of new systems, and with style held equal."""

from typing import Literal, TypedDict

from evalhub.report.schema.figures import Figure, Quote
from evalhub.report.schema.ranking import Pair, System, Test


class Estimate(TypedDict):
    name: str
    score: float
    low: float | None
    high: float | None
    n: int


class Difference(Test):
    a: str
    b: str
    difference: float | None
    standard_error: float | None


class Estimates(TypedDict):
    systems: list[Estimate]
    comparisons: list[Difference]


class ControlVariate(TypedDict):
    metric: str
    slope: float
    outputs: int
    items: int
    variance_ratio: float | None
    worth: int | None
    """The further human judgments that would have narrowed the differences as much."""
    correlation: float | None
    """The judge's with people that this gain amounts to, which is what a plan asks for."""
    people_alone: Estimates
    judge_alone: Estimates


class Calibration(TypedDict):
    """The fields of the fitted `Line`, and what sizes a study by people."""

    systems: int
    slope: float
    judge_mean: float
    human_mean: float
    judge_spread: float
    error_variance: float
    level_variance: float
    item_variance: float
    """Of a difference between two systems, if people judged one item."""
    raters_per_item: int
    metric: str
    earlier_campaign: str
    """The day on which the campaign that it comes from was created, if that is another."""


class OpenQuestion(TypedDict):
    """The systems are None where nothing could be estimated."""

    a: str | None
    b: str | None
    human_items: int


class NewSystems(Estimates):
    names: list[str]
    """Of all that people have not judged, with an estimate or without."""
    metric: str
    items: int
    calibration: Calibration | None
    reason: str | None
    open: OpenQuestion | None
    without_people: bool
    """Whether it is a campaign that asks nobody."""


class StyleControlled(TypedDict):
    systems: list[System]
    comparisons: list[Pair]
    features: dict[str, Figure]
    """What one standard deviation more of each adds to the log-odds of winning."""
    changes_winner: bool


class Confusion(TypedDict):
    labels: list[str]
    counts: list[list[int]]
    """A row for each of people's answers, and a column for each of the judge's."""


class Disputed(Quote):
    system: str


class Disagreement(TypedDict):
    item: str
    part: str
    outputs: list[Disputed]
    people: float | str
    judge: float | str
    """For a pair, both are the first output's share of wins."""
    reason: str
    task: str
    """That of the person whose answer is the most typical."""


class JudgeAgreement(TypedDict):
    n: int
    same: Figure
    """The share on the confusion matrix's diagonal."""
    correlation: Figure | None
    length_pull: Figure | None
    first_place_wins: Figure | None
    confusion: Confusion
    disagreements: list[Disagreement]


class Trial(TypedDict):
    """A judge's agreement with people on held-out items, before and after a change."""

    criterion: str
    measure: Literal["same", "correlation"]
    n: int
    unanswered: int
    """Left out, since the changed judge gave no valid answer."""
    old: Figure
    new: Figure
    change: Figure
