"""SARI (Xu et al. 2016), by default in the variant that EASSE reports."""

from collections import Counter
from statistics import fmean
from typing import Any

from evalhub.core.i18n import gettext_noop
from evalhub.metrics.bleu import mteval_tokens, tokenizer_name
from evalhub.metrics.contract import Metric, Segment, Statistics, f_score, ratio
from evalhub.metrics.text import ngrams


class Sari(Metric):
    description = gettext_noop("N-grams rightly added, kept and deleted in simplifying, 0–100")
    pooled = True
    needs = ("references", "source")
    defaults = {"deletion": "f1"}
    choices = {"deletion": ("f1", "precision")}

    def measure(self, segment: Segment) -> Statistics:
        """For each order, and each of adding, keeping and deleting: right, done and wanted."""
        source, output, *references = (
            mteval_tokens(self, text.lower())
            for text in (segment.source, segment.output, *segment.references)
        )
        statistics = []
        for order in range(1, 5):
            # The references vote, so the other two texts count once for each of them.
            before, after = (
                Counter({ngram: n * len(references) for ngram, n in ngrams(text, order).items()})
                for text in (source, output)
            )
            wanted = sum((ngrams(text, order) for text in references), Counter[tuple[str, ...]]())
            for ours, theirs in (
                (Counter(after.keys() - before.keys()), Counter(wanted.keys() - before.keys())),
                (before & after, before & wanted),
                (before - after, before - wanted),
            ):
                statistics += [(ours & theirs).total(), ours.total(), theirs.total()]
        return statistics

    def segment_score(self, statistics: Statistics) -> float:
        scores = []
        for start in range(0, len(statistics), 3):
            right, done, wanted = statistics[start : start + 3]
            precision, recall = ratio(right, done), ratio(right, wanted)
            by_precision = start % 9 == 6 and self.options["deletion"] == "precision"
            scores.append(precision if by_precision else f_score(precision, recall))
        return 100 * fmean(scores)

    def settings(self) -> dict[str, Any]:
        return {"variant": "easse", "tok": tokenizer_name(self), "case": "lc", **self.options}
