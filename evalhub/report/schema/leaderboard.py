"""What a report holds about a shared task."""

from typing import Literal, TypedDict

from evalhub.report.schema.figures import Figure

Part = Literal["all", "public", "private"]


class MetricAgainstPeople(TypedDict):
    """How well one metric's order of the systems matched people's."""

    metric: str
    n_systems: int
    pairs: int
    pairs_alike: int
    clear_pairs: int
    """Those that people told apart."""
    clear_pairs_alike: int
    pearson: Figure
    kendall: Figure


class SharedTask(TypedDict):
    part: Part
    """Of the test set, which the leaderboards are about."""
    closed: bool
    criterion: str | None
    """By which people ranked the systems, once they have."""
    foretold: list[MetricAgainstPeople]
