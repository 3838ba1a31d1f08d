"""Relevance correlation (Radev et al. 2003): does a search rank summaries as it ranks sources?"""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from evalhub.core.i18n import gettext_noop
from evalhub.metrics.contract import FittedMetric, Segment, Statistics, ratio
from evalhub.metrics.text import words

MOST_QUERIES = 50
_LEAST_POINTS = 3


class RelevanceCorrelation(FittedMetric):
    """Retrieval is by the cosine of tf-idf vectors, with the sources' weights.

    A system's score is Pearson's r over documents, averaged over queries. One output's is r over
    the queries.
    """

    description = gettext_noop("How alike queries retrieve the summaries and their sources, −1–1")
    needs = ("source", "query")
    optional = ("query",)
    unscored = gettext_noop("It takes three queries, in a column named query, that match them.")

    def training_data(self, segments: Sequence[Segment]) -> list[list[str]]:
        queries = sorted({row.query for row in segments} - {""})
        step = math.ceil(len(queries) / MOST_QUERIES) or 1
        return [sorted({row.source for row in segments}), queries[::step]]

    def fit(self, training_data: list[list[str]]) -> None:
        sources, queries = training_data
        self._sources = len(sources)
        self._holding = Counter(
            word for text in sources for word in set(words(text, self.pretokenized))
        )
        self._queries = list(map(self._vector, queries))

    def _vector(self, text: str) -> dict[str, float]:
        weights = {
            word: count * math.log((1 + self._sources) / (1 + self._holding[word]))
            for word, count in Counter(words(text, self.pretokenized)).items()
        }
        length = math.hypot(*weights.values())
        return {word: ratio(weight, length) for word, weight in weights.items()}

    def measure(self, segment: Segment) -> Statistics:
        return [
            [sum(one * text.get(word, 0) for word, one in query.items()) for query in self._queries]
            for text in map(self._vector, (segment.source, segment.output))
        ]

    def segment_score(self, statistics: Statistics) -> float | None:
        return _mean_correlation(*np.array(statistics)[:, :, None])

    def corpus_score(self, statistics: Sequence[Statistics]) -> float | None:
        return _mean_correlation(*np.array(statistics).transpose(1, 0, 2))

    def settings(self) -> dict[str, Any]:
        return super().settings() | {"retrieval": "tf-idf"}


def _mean_correlation(sources: np.ndarray, summaries: np.ndarray) -> float | None:
    """Over the columns in which the sources differ. Summaries that do not differ there get 0."""
    if len(sources) < _LEAST_POINTS or not (telling := np.ptp(sources, axis=0) > 0).any():
        return None
    x, y = (side[:, telling] - side[:, telling].mean(axis=0) for side in (sources, summaries))
    spread = np.sqrt((x**2).sum(axis=0) * (y**2).sum(axis=0))
    return float(((x * y).sum(axis=0) / np.maximum(spread, 1e-12)).mean())
