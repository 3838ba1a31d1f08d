"""Quality estimation without a reference, after QuEst's baseline features (Specia et al. 2013)."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean

import numpy as np

from evalhub.core.i18n import gettext_noop
from evalhub.metrics.bleu import mteval_tokens
from evalhub.metrics.contract import Segment, ratio
from evalhub.metrics.learned import Learned
from evalhub.metrics.text import ngrams, tokens
from evalhub.stats.held_out import held_out_blend

Words = Sequence[str]
_ORDERS = (1, 2, 3)


class _Corpus:
    """One side's texts, standing in for QuEst's training corpus. No item counts its own words."""

    def __init__(self, texts: Sequence[Words], items: Sequence[str]) -> None:
        self._all: Counter[tuple[str, ...]] = Counter()
        self._own: dict[str, Counter[tuple[str, ...]]] = {}
        for item, words in sorted(set(zip(items, map(tuple, texts), strict=True))):
            counts: Counter[tuple[str, ...]] = Counter({(): len(words)})
            for order in _ORDERS:
                counts.update(ngrams(words, order))
            self._own.setdefault(item, Counter()).update(counts)
            self._all.update(counts)
        self._common = {
            order: np.quantile(
                [n for key, n in self._all.items() if len(key) == order] or [0], 0.75
            )
            for order in _ORDERS
        }
        self._vocabulary = sum(len(key) == 1 for key in self._all) + 1

    def features(self, words: Words, item: str) -> list[float]:
        def count(*key: str) -> int:
            return self._all[key] - self._own[item][key]

        def probability(before: str, word: str) -> float:
            alone = (count(word) + 1) / (count() + self._vocabulary)
            return (alone + ratio(count(before, word), count(before))) / 2

        logprob = sum(math.log(probability(*pair)) for pair in pairwise(["", *words]))
        found = [
            math.log1p(len(words)),
            ratio(len("".join(words)), len(words)),
            ratio(len(set(words)), len(words)),
            _marks(words),
            logprob,
            ratio(logprob, len(words)),
        ]
        for order in _ORDERS:
            counts = [count(*key) for key in ngrams(words, order).elements()] or [0]
            found += [fmean(n == 0 for n in counts), fmean(n > self._common[order] for n in counts)]
        return found


def _marks(words: Words) -> int:
    return sum(not any(map(str.isalnum, word)) for word in words)


def _both(source: Words, output: Words) -> list[float]:
    longer = math.log((len(output) + 1) / (len(source) + 1))
    copied = ratio(len(set(source) & set(output)), len(set(output)))
    return [longer, abs(longer), copied, abs(_marks(source) - _marks(output))]


class Quest(Learned):
    """Ridge regression in place of their support vectors, and no table of word translations."""

    description = gettext_noop("QuEst-style: features of source and output fitted to the ratings")
    needs = ("source",)
    defaults = {"criterion": ""}
    learns_from_ratings = True

    def _held_out(self, rows: list[Segment]) -> np.ndarray:
        items = [row.item for row in rows]
        # The source may be in a script without spaces where the output is not.
        sources, outputs = (
            [
                tokens(" ".join(mteval_tokens(self, text.lower())), self.pretokenized)
                for text in side
            ]
            for side in ([row.source for row in rows], [row.output for row in rows])
        )
        of_sources, of_outputs = _Corpus(sources, items), _Corpus(outputs, items)
        features = [
            of_sources.features(source, item)
            + of_outputs.features(output, item)
            + _both(source, output)
            for item, source, output in zip(items, sources, outputs, strict=True)
        ]
        ratings = np.array([row.rating for row in rows], dtype=float)
        return held_out_blend(np.array(features), ratings, np.unique(items, return_inverse=True)[1])
