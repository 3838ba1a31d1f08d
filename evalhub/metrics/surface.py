"""What can be counted in an output alone: variety, repetition and length."""

from collections.abc import Sequence
from typing import ClassVar

from evalhub.core.i18n import gettext_noop
from evalhub.metrics.contract import Metric, Segment, Statistics
from evalhub.metrics.text import ngrams, words


class Distinct1(Metric):
    """Li et al. (2016). A system's score pools its outputs, so it falls as the set grows."""

    description = gettext_noop("Distinct words as a share of all words, 0–1")
    needs = ()
    order: ClassVar[int] = 1

    def measure(self, segment: Segment) -> Statistics:
        return words(segment.output, self.pretokenized)

    def segment_score(self, statistics: Statistics) -> float | None:
        return self.corpus_score([statistics])

    def corpus_score(self, statistics: Sequence[Statistics]) -> float | None:
        total = sum(max(0, len(found) - self.order + 1) for found in statistics)
        distinct = {ngram for found in statistics for ngram in ngrams(found, self.order)}
        return len(distinct) / total if total else None


class Distinct2(Distinct1):
    description = gettext_noop("Distinct word pairs as a share of all pairs, 0–1")
    order = 2


class Repetition(Metric):
    """seq-rep-4 of Welleck et al. (2020)."""

    description = gettext_noop("Share of an output's 4-grams that repeat an earlier one, 0–1")
    higher_is_better = False
    needs = ()

    def measure(self, segment: Segment) -> float:
        counts = ngrams(words(segment.output, self.pretokenized), 4)
        return 1 - len(counts) / counts.total() if counts else 0.0


class Length(Metric):
    description = gettext_noop("Words in an output; letters, in scripts without spaces")
    needs = ()

    def measure(self, segment: Segment) -> float:
        return float(len(words(segment.output, self.pretokenized)))
