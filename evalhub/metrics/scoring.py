"""Running a metric over many segments, measuring each distinct text once."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from evalhub.core.i18n import _, gettext_noop
from evalhub.core.progress import Progress, no_progress
from evalhub.core.version import __version__
from evalhub.errors import InputError, Setting
from evalhub.metrics.contract import FittedMetric, Metric, Segment, Statistics

_MISSING = {
    "references": ("reference", gettext_noop("It needs references, and there are none.")),
    "source": ("source", gettext_noop("It needs the source texts, and there are none.")),
    "context": (
        "source",
        gettext_noop("It needs what each output replies to: a prompt or a context."),
    ),
    "knowledge": ("knowledge", gettext_noop("It needs the knowledge that outputs should draw on.")),
    "topic": ("", gettext_noop("It needs each turn's topic, in a column named topic.")),
    "query": ("", gettext_noop("It needs search queries, in a column named query.")),
}


@dataclass(frozen=True)
class Scores:
    """`segments` follows the order of the input, with None where there is no score."""

    segments: list[float | None]
    systems: dict[str, float | None]
    signature: str
    warnings: list[str]
    landmarks: dict[str, float] = field(default_factory=dict)
    """Figures of the whole set, such as `chance`."""
    statistics: list[Statistics] = field(default_factory=list)
    """What each segment's score came from, or None."""


def digest(value: Any) -> str:
    return hashlib.blake2b(json.dumps(value).encode(), digest_size=16).hexdigest()


class Scoring:
    """One metric's work on one set of segments, in steps that a job can spread and resume.

    A segment's key stands for its statistics: it covers the metric's settings, the texts that it
    reads and what it was fitted to. A segment that lacks an input has no key.
    """

    def __init__(self, metric: Metric, segments: Sequence[Segment]) -> None:
        self.metric = metric
        self.segments = segments
        for name in metric.needs:
            if segments and not any(getattr(segment, name) for segment in segments):
                setting, message = _MISSING[name]
                raise InputError(_(message), settings=[Setting(setting)] if setting else [])
        self.usable = [segment for segment in segments if self._has_inputs(segment)]
        fields: tuple[str, ...] = ("output", *metric.needs, *metric.optional)
        self._training = None
        if isinstance(metric, FittedMetric):
            self._training = metric.training_data(self.usable)
            fields += ("item",)
        identity = [type(metric).__module__, type(metric).__name__, __version__]
        prefix = digest([identity, metric.settings(), self._training])
        self.keys = [
            digest([prefix, *(getattr(row, name) for name in fields)])
            if self._has_inputs(row)
            else None
            for row in segments
        ]
        self.distinct = {key: row for key, row in zip(self.keys, segments, strict=True) if key}

    def _has_inputs(self, segment: Segment) -> bool:
        metric = self.metric
        return all(getattr(segment, name) or name in metric.optional for name in metric.needs)

    def measure(self, keys: Sequence[str]) -> Iterator[tuple[str, Statistics]]:
        if not keys:
            return
        self.metric.load()
        if isinstance(self.metric, FittedMetric):
            self.metric.fit(self._training)
        # Neighbours then share their references, which metrics keep prepared.
        for key in sorted(keys, key=lambda key: self.distinct[key].item):
            yield key, self.metric.measure(self.distinct[key])

    def scores(self, statistics: Mapping[str, Statistics]) -> Scores:
        """Segment and corpus scores, given the statistics of every key."""
        by_key = {key: self.metric.segment_score(statistics[key]) for key in self.distinct}
        by_system = defaultdict(list)
        for key, segment in zip(self.keys, self.segments, strict=True):
            if key:
                by_system[segment.system].append(statistics[key])
        segments = [by_key[key] if key else None for key in self.keys]
        return Scores(
            segments=segments,
            systems={name: self.metric.corpus_score(rows) for name, rows in by_system.items()},
            signature=self.metric.signature(self.usable),
            warnings=self._warnings(segments.count(None)),
            landmarks=self.metric.landmarks(self.usable, [statistics[k] for k in self.keys if k]),
            statistics=[statistics[key] if key else None for key in self.keys],
        )

    def _warnings(self, unscored: int) -> list[str]:
        found = self.metric.cautions(self.usable) if isinstance(self.metric, FittedMetric) else []
        lacking = len(self.segments) - len(self.usable)
        for count, reason in (
            (lacking, _("They lack a text that this metric compares them with.")),
            (unscored - lacking, _(self.metric.unscored)),
        ):
            if count:
                message = _("%(count)s of %(total)s outputs have no score. %(reason)s")
                found.append(
                    message % {"count": count, "total": len(self.segments), "reason": reason}
                )
        return found


def score(metric: Metric, segments: Sequence[Segment], progress: Progress = no_progress) -> Scores:
    """Score every segment, and every system that the segments name."""
    scoring = Scoring(metric, segments)
    statistics = {}
    for key, measured in scoring.measure(list(scoring.distinct)):
        statistics[key] = measured
        progress(metric.name, len(statistics), len(scoring.distinct))
    return scoring.scores(statistics)
