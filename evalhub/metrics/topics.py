"""Topic depth and breadth (Guo et al. 2018), from dialogues whose turns are labelled by topic."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from evalhub.core.i18n import _, gettext_noop
from evalhub.errors import InputError, Setting
from evalhub.metrics.contract import FittedMetric, Segment, Statistics, ratio


def _place(row: Segment) -> str:
    """Turn 2 comes before turn 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), row.tags.get("turn") or row.item)


class TopicDepth(FittedMetric):
    """A run is two or more turns in a row on one topic. A turn without a topic ends it."""

    description = gettext_noop("The mean number of turns in a run on one topic")
    needs = ("topic",)
    optional = ("topic", "system")
    unscored = gettext_noop("They begin no run of turns on one topic.")
    pooled = True

    def training_data(self, segments: Sequence[Segment]) -> list[list[str]]:
        if not all(row.document for row in segments):
            message = _("It needs to know which dialogue each turn belongs to.")
            raise InputError(message, settings=[Setting("column", "document")])
        ordered = sorted(segments, key=lambda row: (row.system, row.document, _place(row)))
        return [[row.system, row.document, row.item, row.topic.casefold()] for row in ordered]

    def fit(self, training_data: list[list[str]]) -> None:
        self._counts: dict[tuple[str, str], list[int]] = defaultdict(lambda: [0, 0])
        for (system, _dialogue), rows in groupby(training_data, lambda row: row[:2]):
            turns = list(rows)
            runs = [(topic, list(run)) for topic, run in groupby(turns, lambda row: row[3])]
            begun = [(run[0][2], topic, len(run)) for topic, run in runs if topic and len(run) > 1]
            for item, counts in self._tally(turns[0][2], begun).items():
                self._counts[system, item] = counts

    def _tally(self, first: str, runs: list[tuple[str, str, int]]) -> dict[str, list[int]]:
        """`runs` has each one's first item, topic and length."""
        return {item: [length, 1] for item, _topic, length in runs}

    def measure(self, segment: Segment) -> Statistics:
        return self._counts[segment.system, segment.item]

    def segment_score(self, statistics: Statistics) -> float | None:
        return statistics[0] / statistics[1] if statistics[1] else None

    def corpus_score(self, statistics: Sequence[Statistics]) -> float:
        return ratio(sum(row[0] for row in statistics), sum(row[1] for row in statistics))

    def settings(self) -> dict[str, Any]:
        return {"run": 2}


class TopicBreadth(TopicDepth):
    description = gettext_noop("The mean number of topics that have a run in a dialogue")
    unscored = gettext_noop("A dialogue's score stands with its first turn.")

    def _tally(self, first: str, runs: list[tuple[str, str, int]]) -> dict[str, list[int]]:
        return {first: [len({topic for _item, topic, _length in runs}), 1]}
