"""QARLA (Amigó et al. 2005): is an output as close to the references as they are to each other?"""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import permutations
from statistics import fmean
from typing import Any

import numpy as np

from evalhub.core.i18n import _, gettext_noop
from evalhub.errors import InputError
from evalhub.metrics.contract import FittedMetric, Metric, Segment, Statistics
from evalhub.metrics.registry import get_metric

LEAST_REFERENCES = 3


class Queen(Metric):
    """The share of triples (m, m′, m″) of references with x(output, m) ≥ x(m′, m″) for every x."""

    description = gettext_noop("QARLA's QUEEN: as close to the references as they are, 0–1")
    defaults = {"of": "rouge1/rouge2/chrf"}
    unscored = gettext_noop("They have fewer than three references.")

    def load(self) -> None:
        self._metrics = [
            get_metric(name, language=self.language, pretokenized=self.pretokenized)
            for name in self.options["of"].split("/")
        ]
        for metric in self._metrics:
            if metric.needs != ("references",) or isinstance(metric, FittedMetric | Queen):
                message = _("It combines metrics that compare two texts, and %(name)s does not.")
                raise InputError(message % {"name": metric.name})
            metric.load()
        self._similarity = lru_cache(maxsize=4096)(self._measured)

    def _measured(self, text: str, reference: str) -> list[float]:
        segment = Segment(text, (reference,))
        return [
            (one.segment_score(one.measure(segment)) or 0.0) * (1 if one.higher_is_better else -1)
            for one in self._metrics
        ]

    def _queen(self, text: str, references: Sequence[str]) -> float:
        own = np.array([self._similarity(text, one) for one in references])
        among = np.array([self._similarity(*pair) for pair in permutations(references, 2)])
        return float((own[:, None] >= among[None]).all(axis=2).mean())

    def measure(self, segment: Segment) -> Statistics:
        if len(segment.references) < LEAST_REFERENCES:
            return None
        return self._queen(segment.output, segment.references)

    def settings(self) -> dict[str, Any]:
        return super().settings() | {"lang": self.language or "none"}


class King(Queen):
    """KING judges the metrics: how often QUEEN puts no system above a held-out reference.

    That figure is the landmark `king`. A system's score is the same against that system alone.
    """

    description = gettext_noop("QARLA's KING: how often a held-out reference is not beaten, 0–1")
    higher_is_better = False

    def measure(self, segment: Segment) -> Statistics:
        references = segment.references
        if len(references) < LEAST_REFERENCES:
            return []
        rests = [references[:n] + references[n + 1 :] for n in range(len(references))]
        return [
            self._queen(held_out, rest) >= self._queen(segment.output, rest)
            for held_out, rest in zip(references, rests, strict=True)
        ]

    def segment_score(self, statistics: Statistics) -> float | None:
        return fmean(statistics) if statistics else None

    def landmarks(
        self, segments: Sequence[Segment], statistics: Sequence[Statistics]
    ) -> dict[str, float]:
        by_item = defaultdict(list)
        for segment, unbeaten in zip(segments, statistics, strict=True):
            if unbeaten:
                by_item[segment.item, segment.references].append(unbeaten)
        shares = [np.all(systems, axis=0).mean() for systems in by_item.values()]
        return {"king": fmean(shares)} if shares else {}
