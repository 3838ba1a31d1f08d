"""A study's design and the names of its columns, which need no pandas."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from evalhub.core.criteria import Criterion

OBSERVATION_COLUMNS = (
    "item",
    "system",
    "rater",
    "criterion",
    "value",
    "kind",
    "seconds",
    "excluded",
    "task",
    "output",
    "position",
    "part",
    "time",
)
COHORT = "output_cohort"
"""The column that numbers the changes in which some of a system's outputs came, from 1."""
METRIC_PREFIX = "metric:"
JUDGE = "judge"
"""The name of a model judge among the metrics."""
OVERLOOKED = "overlooked"
"""The option with each system's share of new texts that lack judgments, but hold nothing back."""
UNFINISHED_CHANGE = "unfinished_change"
"""The option of a campaign whose texts are only partly changed."""


@dataclass(frozen=True)
class Design:
    """How the judgments were collected, and how they are to be analysed."""

    protocol: str
    criteria: tuple[Criterion, ...]
    title: str = ""
    citation: str = ""
    language: str = ""
    source_language: str = ""
    raters_per_item: int | None = None
    method: str = "default"
    gold: str = "auto"
    seed: int = 1
    tags: tuple[str, ...] = ()
    """Columns of the observations that describe the item or output, such as `domain`."""
    exclusions: Mapping[str, str] = field(default_factory=dict)
    """The reason for each excluded rater."""
    goal: str = ""
    """`best` or `ranking` where judgments were allocated adaptively."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """Settings that only one scorer or method reads. Values are JSON."""
    notes: tuple[str, ...] = ()
    """What was found in the file, such as its layout."""
    warnings: tuple[str, ...] = ()
    simulated: bool = False
    adapted: bool = False
    """Whether the protocol departs from the source in `citation`."""
