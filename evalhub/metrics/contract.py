"""What a metric is.

A metric turns each segment into statistics, which are plain JSON values. Segment scores and corpus
scores both come from those, so a text is measured once however often it is scored.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any, ClassVar, Literal

from evalhub.core.i18n import gettext_noop
from evalhub.core.version import __version__
from evalhub.metrics.text import base_language

Statistics = Any
Input = Literal["references", "source", "context", "knowledge", "topic", "query"]


@dataclass(frozen=True, slots=True)
class Segment:
    """One output, with what it may be compared against."""

    output: str
    references: tuple[str, ...] = ()
    source: str = ""
    context: str = ""
    """The dialogue so far, a turn a line."""
    knowledge: str = ""
    item: str = ""
    """Shared by all systems' outputs for one input. Learned metrics hold out whole items."""
    system: str = ""
    rating: float | None = None
    """What people gave the output, for a metric that is fitted to ratings."""
    other_scores: tuple[float | None, ...] = ()
    """What the other metrics gave it, for a blend."""
    document: str = ""
    """Shared by the segments of a document, or the turns of a dialogue."""
    tags: Mapping[str, str] = field(default_factory=dict, hash=False)

    @property
    def topic(self) -> str:
        return self._tag("topic")

    @property
    def query(self) -> str:
        return self._tag("query")

    def _tag(self, wanted: str) -> str:
        return next((text for name, text in self.tags.items() if name.lower() == wanted), "")

    def __post_init__(self) -> None:
        # A blank line in one of several reference files means that it has none for this item.
        written = tuple(text for text in self.references if text.strip())
        object.__setattr__(self, "references", written or tuple(self.references[:1]))


class Metric(ABC):
    """Subclasses set the class attributes and write `measure`; the other methods have defaults."""

    description: ClassVar[str] = ""
    higher_is_better: ClassVar[bool] = True
    needs: ClassVar[tuple[Input, ...]] = ("references",)
    """The fields of a segment that it reads beside the output."""
    optional: ClassVar[tuple[str, ...]] = ()
    """Fields that it reads, but that may be empty: an unanswerable question has no reference."""
    pooled: ClassVar[bool] = False
    """Whether its statistics are counts, which are added up before a system is scored."""
    is_a_test: ClassVar[bool] = False
    """Whether references are right answers, so that no system may pass over a question."""
    defaults: ClassVar[dict[str, Any]] = {}
    """Its options, which users write as `NAME:OPTION=VALUE`."""
    choices: ClassVar[dict[str, tuple[str, ...]]] = {}
    """The values allowed, for options that have only a few."""
    unscored: ClassVar[str] = gettext_noop("They are too short for this metric.")
    """Why a segment may get no score."""
    gives_logprob: ClassVar[bool] = False
    """Whether its statistics are a log-probability and a number of tokens, which HUSE can use."""
    extra: ClassVar[str] = ""
    """The extra that installs what it imports."""

    def __init__(
        self, name: str, *, language: str = "", pretokenized: bool = False, **options: Any
    ) -> None:
        self.name = name
        self.language = base_language(language)
        self.pretokenized = pretokenized
        self.options = self.defaults | options

    def load(self) -> None:  # noqa: B027 - most metrics have nothing to load
        """Get ready to measure, or raise an `InputError` that says what is missing."""

    @abstractmethod
    def measure(self, segment: Segment) -> Statistics:
        """The segment's statistics: its score, unless `segment_score` is overridden."""

    def segment_score(self, statistics: Statistics) -> float | None:
        return statistics

    def corpus_score(self, statistics: Sequence[Statistics]) -> float | None:
        if self.pooled:
            return self.segment_score(column_sums(statistics))
        scores = [score for row in statistics if (score := self.segment_score(row)) is not None]
        return fmean(scores) if scores else None

    def landmarks(
        self, segments: Sequence[Segment], statistics: Sequence[Statistics]
    ) -> dict[str, float]:
        """Figures of the whole set and of no one system, such as `chance`."""
        return {}

    def settings(self) -> dict[str, Any]:
        """Everything that changes the scores. It makes the signature and keys the cache."""
        return {"tok": "none" if self.pretokenized else "words", **self.options}

    def signature(self, segments: Sequence[Segment]) -> str:
        fields = self.settings()
        fields.setdefault("version", f"evalhub-{__version__}")
        if "references" in self.needs:
            counts = {len(segment.references) for segment in segments} - {0}
            fields = {"nrefs": counts.pop() if len(counts) == 1 else "var"} | fields
        return "|".join(f"{key}:{_spelled(value)}" for key, value in fields.items())


class FittedMetric(Metric):
    """A metric whose scores depend on the whole set, as through word weights or training."""

    learns_from_ratings: ClassVar[bool] = False

    @abstractmethod
    def training_data(self, segments: Sequence[Segment]) -> Any:
        """All that it learns from, as JSON values. Cached scores last while this stays the same."""

    @abstractmethod
    def fit(self, training_data: Any) -> None:
        """Called after `load` and before `measure`."""

    def cautions(self, segments: Sequence[Segment]) -> list[str]:
        """Why scores on this set may mislead."""
        return []


def references_by_item(segments: Sequence[Segment]) -> list[tuple[str, ...]]:
    """Each item's references once, however many systems answered it."""
    return [texts for _item, texts in sorted({(row.item, row.references) for row in segments})]


def column_sums(statistics: Sequence[Sequence[Any]]) -> list[Any]:
    return [sum(column) for column in zip(*statistics, strict=True)]


def ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


def f_score(precision: float, recall: float) -> float:
    return ratio(2 * precision * recall, precision + recall)


def _spelled(value: Any) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else str(value)
