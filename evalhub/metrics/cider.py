"""CIDEr and CIDEr-D (Vedantam et al. 2015), times ten as they are published."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import regex

from evalhub.core.i18n import _, gettext_noop
from evalhub.errors import InputError
from evalhub.metrics.contract import FittedMetric, Segment, ratio, references_by_item
from evalhub.metrics.text import ngrams, space_out

Vector = dict[tuple[str, ...], float]

_ORDERS = range(1, 5)
_LENGTH_SPREAD = 6.0
_FEW_ITEMS = 100
# As in the Penn Treebank: hyphenated words and numbers stay whole, and clitics come off.
_TOKEN = regex.compile(
    r"\w+(?=n't\b)|n't\b|(?<=\w)'(?:s|re|ve|ll|d|m)\b|\d+(?:[.,:]\d+)+|\w+(?:[-/]\w+)*|[&#$%]"
)


class Cider(FittedMetric):
    description = gettext_noop("Agreement with the references in tf-idf weighted n-grams, 0–10")

    def _tokens(self, text: str) -> list[str]:
        lowered = text.lower()
        return lowered.split() if self.pretokenized else _TOKEN.findall(space_out(lowered))

    def training_data(self, segments: Sequence[Segment]) -> list[tuple[str, ...]]:
        items = references_by_item(segments)
        if len(items) == 1:
            raise InputError(_("It weighs words by the items that use them, so it needs several."))
        return items

    def cautions(self, segments: Sequence[Segment]) -> list[str]:
        count = len(references_by_item(segments))
        message = _(
            "Its word weights come from only %(count)s items, so its scores do not compare with "
            "those on another set."
        )
        return [message % {"count": count}] if count < _FEW_ITEMS else []

    def fit(self, training_data: list[tuple[str, ...]]) -> None:
        self._items = len(training_data)
        self._items_with: Counter[tuple[str, ...]] = Counter()
        for references in training_data:
            texts = map(self._tokens, references)
            self._items_with.update(
                {ngram for text in texts for order in _ORDERS for ngram in ngrams(text, order)}
            )

    def _vector(self, text: list[str], order: int) -> Vector:
        return {
            ngram: count * math.log(self._items / self._items_with.get(ngram, 1))
            for ngram, count in ngrams(text, order).items()
        }

    def _product(self, output: Vector, reference: Vector, length_gap: int) -> float:
        return sum(weight * reference.get(ngram, 0.0) for ngram, weight in output.items())

    def measure(self, segment: Segment) -> float:
        output = self._tokens(segment.output)
        references = [self._tokens(text) for text in segment.references]
        similarities = []
        for order in _ORDERS:
            own = self._vector(output, order)
            for reference in references:
                other = self._vector(reference, order)
                product = self._product(own, other, len(output) - len(reference))
                norms = math.hypot(*own.values()) * math.hypot(*other.values())
                similarities.append(ratio(product, norms))
        return 10 * fmean(similarities)

    def settings(self) -> dict[str, Any]:
        return {"tok": "none" if self.pretokenized else "ptb-like", "case": "lc", "idf": "corpus"}


class CiderD(Cider):
    description = gettext_noop("CIDEr with clipping and a length penalty: COCO's “CIDEr”, 0–10")

    def _product(self, output: Vector, reference: Vector, length_gap: int) -> float:
        clipped = {
            ngram: min(weight, reference.get(ngram, 0.0)) for ngram, weight in output.items()
        }
        penalty = math.exp(-(length_gap**2) / (2 * _LENGTH_SPREAD**2))
        return penalty * super()._product(clipped, reference, length_gap)
