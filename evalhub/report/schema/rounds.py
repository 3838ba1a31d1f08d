"""Two rounds of a study side by side. Each pair of figures is the earlier, then the later."""

from typing import TypedDict

from evalhub.report.schema.agreement import Votes
from evalhub.report.schema.figures import CriterionName, Quote


class Range(TypedDict):
    value: float | None
    low: float | None
    high: float | None
    n: int


class Work(TypedDict):
    tasks: int
    raters: int
    items: int
    seconds: Range
    """The median for a task, between its quartiles."""


class AgreementChange(TypedDict):
    alphas: list[Range]
    difference: Range
    """Its interval allows for who the raters are, unless they are the same in both."""
    same_raters: bool


class MovedOutput(Quote):
    item: str
    system: str
    means: list[float] | None
    answers: list[list[Votes]]


class CriterionChange(CriterionName):
    shared: int
    """The outputs that were judged in both."""
    agreement: AgreementChange
    shared_agreement: AgreementChange | None
    """On the shared outputs alone, unless those are all or none."""
    shift: Range | None
    """The mean change on the shared outputs. Labels and ranks have none."""
    n_moved: int
    moved: list[MovedOutput]


class RoundComparison(TypedDict):
    language: str
    work: list[Work]
    criteria: list[CriterionChange]
