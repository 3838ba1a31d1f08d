"""What a report holds about the study as a whole."""

from collections.abc import Sequence
from typing import TypedDict

from evalhub.core.criteria import JudgmentUnit
from evalhub.core.leaderboard import Leaderboard
from evalhub.report.schema.answers import Comments
from evalhub.report.schema.handover import Conduct, Reproduction
from evalhub.report.schema.leaderboard import SharedTask
from evalhub.report.schema.metrics import Metric
from evalhub.report.schema.protocols import Chats


class DesignSummary(TypedDict, total=False):
    """A report that only holds groups has just `title` and `notes`."""

    title: str
    notes: Sequence[str]
    citation: str
    adapted: bool
    language: str
    source_language: str
    raters_per_item: int | None
    method: str
    gold: str
    seed: int
    tags: Sequence[str]
    goal: str
    simulated: bool
    n: int
    unit: JudgmentUnit
    n_parts: int
    n_items: int
    n_outputs: int
    n_raters: int
    n_systems: int
    raters_named: bool
    raters_per_output: float
    raters_per_screen: float | None
    controls: dict[str, int]
    exclusions: dict[str, str]
    n_excluded: int


class Verdict(TypedDict):
    state: str
    leader: str | None
    open_pairs: Sequence[Sequence[str]]
    close_pairs: Sequence[Sequence[str]]
    more_judgments: int | None
    needs_raters: bool


class Adaptive(TypedDict):
    goal: str
    criterion: str
    judgments: int
    budget: int | None
    negligible: float | None
    informative_items: bool | str | None
    verdict: Verdict


class Sections(TypedDict, total=False):
    answer: str
    methods: str
    adaptive: Adaptive
    metrics: list[Metric]
    leaderboards: list[Leaderboard]
    shared_task: SharedTask
    chats: list[Chats]
    comments: list[Comments]
    conduct: Conduct
    reproduction: Reproduction
    set_aside: dict[str, int]
    """Each system's judgments that wait for those of its changed outputs."""
    unfinished_change: bool
