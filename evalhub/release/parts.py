"""One campaign as it is handed over. Whatever is in here may be shown to anyone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, Any

from evalhub.core.items import ItemRecord
from evalhub.protocols import Protocol
from evalhub.release.background import AnswerCount

if TYPE_CHECKING:
    from evalhub.core.study import Study


class Texts(StrEnum):
    """Which of the texts under evaluation may be passed on."""

    ALL = "all"
    OUTPUTS = "outputs"
    NONE = "none"

    @property
    def left_out(self) -> list[str]:
        return {"all": [], "outputs": ["source"], "none": ["source", "text"]}[self]


@dataclass(frozen=True)
class Setup:
    """How a study was run, beyond what its report says."""

    protocol: Protocol
    settings: Mapping[str, Any]
    """The keys of its campaign file."""
    versions: int = 1
    """Of the instructions."""
    background: Sequence[AnswerCount] = ()
    median_seconds: float | None = None
    """Of a task."""
    median_minutes: float | None = None
    """Of all of a rater's tasks."""
    answers: Mapping[str, str] = field(default_factory=dict)
    """The researcher's, to the datasheet's questions."""


@dataclass(frozen=True)
class Part:
    study: "Study"
    setup: Setup
    items: Sequence[ItemRecord]
    """Empty where texts are left out."""
    wordings: Mapping[int, Protocol]
    consents: Sequence[str]
    """Each text that someone agreed to, the oldest first."""
    screens: Mapping[str, str]
    """Pages that open without a server, by their files' names."""
    tables: Mapping[str, Sequence[Mapping[str, Any]]]
    """What is kept beside the judgments, such as flags."""
