"""Two answers to BLEU that also weigh recall. Both score a sentence, by its best reference."""

import math
from abc import abstractmethod
from collections import Counter
from collections.abc import Sequence
from itertools import combinations, pairwise
from statistics import fmean
from typing import Any

from evalhub.core.i18n import _, gettext_noop
from evalhub.errors import InputError
from evalhub.metrics.bleu import mteval_tokens, tokenizer_name
from evalhub.metrics.contract import Metric, Segment, ratio
from evalhub.metrics.text import ngrams, shared_count

Words = Sequence[str]
_LONG_WORD = 4


class _WithRecall(Metric):
    @property
    def order(self) -> int:
        return self.options.get("order", 4)

    @abstractmethod
    def _score(self, output: Words, reference: Words) -> float: ...

    def measure(self, segment: Segment) -> float:
        output, *references = (
            mteval_tokens(self, text.lower()) for text in (segment.output, *segment.references)
        )
        return max(self._score(output, one) if output and one else 0.0 for one in references)

    def _overlaps(self, output: Words, reference: Words) -> list[tuple[int, float, float]]:
        """Matches, precision and recall of each order that the reference is long enough for."""
        found = []
        for n in range(1, min(self.order, len(reference)) + 1):
            ours, theirs = ngrams(output, n), ngrams(reference, n)
            hits = shared_count(ours, theirs)
            found.append((hits, ratio(hits, ours.total()), hits / theirs.total()))
        return found

    def settings(self) -> dict[str, Any]:
        fixed = {"tok": tokenizer_name(self), "case": "lc", "order": self.order, "multi": "best"}
        return fixed | self.options


def _f(precision: float, recall: float, recalls_weight: float = 0.9) -> float:
    return ratio(precision * recall, recalls_weight * precision + (1 - recalls_weight) * recall)


def _geometric_mean(values: Sequence[float]) -> float:
    return math.prod(values) ** (1 / len(values))


class Ebleu(_WithRecall):
    """Han et al. (2013), with their program's defaults. Not Wołk and Marasek's EBLEU."""

    description = gettext_noop("EBLEU: n-gram precision and recall, with a length penalty, 0–1")
    defaults = {"order": 1, "recall": 0.1}

    def load(self) -> None:
        if self.order < 1 or not 0 <= self.options["recall"] <= 1:
            raise InputError(_("Its order must be at least 1, and its recall from 0 to 1."))

    def _score(self, output: Words, reference: Words) -> float:
        shorter, longer = sorted([len(output), len(reference)])
        overlaps = self._overlaps(output, reference)
        means = [_f(own, right, self.options["recall"]) for _hits, own, right in overlaps]
        return math.exp(1 - longer / shorter) * _geometric_mean(means)


class Amber(_WithRecall):
    """Chen and Kuhn (2011), on lower-cased words alone: without their other forms of the text."""

    description = gettext_noop("AMBER: n-gram precision and recall, with ten penalties, 0–1")

    def _score(self, output: Words, reference: Words) -> float:
        hits, precisions, recalls = zip(*self._overlaps(output, reference), strict=True)
        if not hits[0]:
            return 0.0
        score = (
            0.3 * _geometric_mean(precisions)
            + 0.5 * _f(fmean(precisions), recalls[0])
            + 0.2 * fmean(map(_f, precisions, recalls))
        )
        return score * _lengths(output, reference) * _gaps(hits) * _order(output, reference)


def _lengths(output: Words, reference: Words) -> float:
    """Brevity and redundancy in words and in letters, and the numbers of short and long words."""

    def unequal(ours: int, theirs: int, brevity: float, redundancy: float) -> float:
        shorter, longer = sorted([ours, theirs])
        return (brevity if ours < theirs else redundancy) * (longer / shorter - 1)

    ours, theirs = (Counter(len(word) >= _LONG_WORD for word in one) for one in (output, reference))
    short, long = (abs(ours[kind] - theirs[kind]) / len(reference) for kind in (False, True))
    words = unequal(len(output), len(reference), 0.3, 0.1)
    letters = unequal(len("".join(output)), len("".join(reference)), 0.15, 0.05)
    return math.exp(-(words + letters + 0.1 * short + 0.2 * long))


def _gaps(hits: Sequence[int]) -> float:
    """Chunks and continuity: in one unbroken match, each order has one n-gram fewer."""
    chunks = max(hits[0] - hits[1], 1) if len(hits) > 1 else 1
    kept = [min(1, longer / (shorter - 1)) for shorter, longer in pairwise(hits) if shorter > 1]
    return (1 - 0.1 * (chunks / hits[0]) ** 3) * math.exp(0.8 * (fmean(kept or [1]) - 1))


def _order(output: Words, reference: Words) -> float:
    """Spearman's and Kendall's coefficients of the shared words. Repeats pair up in order."""

    def numbered(words: Words) -> list[tuple[str, int]]:
        seen: Counter[str] = Counter()
        found = []
        for word in words:
            seen[word] += 1
            found.append((word, seen[word]))
        return found

    ours, theirs = numbered(output), numbered(reference)
    shared = set(ours) & set(theirs)
    if (n := len(shared)) < 2:
        return 1.0
    place = {word: rank for rank, word in enumerate(one for one in theirs if one in shared)}
    ranks = [place[word] for word in ours if word in shared]
    rho = 1 - sum((rank - own) ** 2 for own, rank in enumerate(ranks)) / (n**3 - n)
    rising = sum(a < b for a, b in combinations(ranks, 2)) / math.comb(n, 2)
    return ((1 + rho) / 2) ** 0.5 * rising**2
