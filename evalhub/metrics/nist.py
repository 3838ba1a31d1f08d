"""NIST (Doddington 2002), as mteval-v13a computes it with case kept."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from evalhub.core.i18n import gettext_noop
from evalhub.metrics.bleu import mteval_tokens, tokenizer_name
from evalhub.metrics.contract import (
    FittedMetric,
    Segment,
    Statistics,
    ratio,
    references_by_item,
)
from evalhub.metrics.text import ngrams

_ORDERS = range(1, 6)
# An output of two thirds the length loses half its score.
_STEEPNESS = math.log(0.5) / math.log(1.5) ** 2


class Nist(FittedMetric):
    description = gettext_noop("N-gram matches weighted by how rare they are in the references")
    pooled = True

    def training_data(self, segments: Sequence[Segment]) -> list[tuple[str, ...]]:
        return references_by_item(segments)

    def fit(self, training_data: list[tuple[str, ...]]) -> None:
        self._counts: Counter[tuple[str, ...]] = Counter()
        for references in training_data:
            for reference in references:
                found = mteval_tokens(self, reference)
                self._counts[()] += len(found)
                for order in _ORDERS:
                    self._counts.update(ngrams(found, order))

    def _information(self, ngram: tuple[str, ...]) -> float:
        # Perl takes the word "0" for no prefix at all, and published scores include that.
        prefix = () if ngram[:-1] == ("0",) else ngram[:-1]
        return math.log2(self._counts[prefix] / self._counts[ngram])

    def measure(self, segment: Segment) -> Statistics:
        output = mteval_tokens(self, segment.output)
        references = [mteval_tokens(self, text) for text in segment.references]
        information, totals = [], []
        for order in _ORDERS:
            found = ngrams(output, order)
            allowed: Counter[tuple[str, ...]] = Counter()
            for reference in references:
                allowed |= ngrams(reference, order)
            matched = (found & allowed).items()
            information.append(sum(count * self._information(ngram) for ngram, count in matched))
            totals.append(found.total())
        return [fmean(map(len, references)), *information, *totals]

    def segment_score(self, statistics: Statistics) -> float:
        information, totals = statistics[1 : 1 + len(_ORDERS)], statistics[1 + len(_ORDERS) :]
        share = min(1.0, ratio(totals[0], statistics[0]))
        penalty = math.exp(_STEEPNESS * math.log(share) ** 2) if share else 0.0
        return penalty * sum(map(ratio, information, totals))

    def settings(self) -> dict[str, Any]:
        return {"order": len(_ORDERS), "case": "mixed", "tok": tokenizer_name(self)}
