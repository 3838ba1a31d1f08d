"""BLEU and chrF, from sacrebleu's per-segment statistics."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property, lru_cache
from typing import Any, ClassVar

from sacrebleu import BLEU, CHRF

from evalhub.core.i18n import gettext_noop
from evalhub.metrics.contract import Metric, Segment, Statistics, column_sums
from evalhub.metrics.text import is_unspaced


def tokenizer_name(metric: Metric) -> str:
    """The sacrebleu tokeniser for a metric's language."""
    if metric.pretokenized:
        return "none"
    if metric.language == "zh":
        return "zh"
    return "char" if is_unspaced(metric.language) else "13a"


def mteval_tokens(metric: Metric, text: str) -> list[str]:
    """The tokens that BLEU counts, for metrics that are defined on the same."""
    return _tokenizer(tokenizer_name(metric))(text.rstrip()).split()


@cache
def _tokenizer(name: str) -> Callable[[str], str]:
    return BLEU(tokenize=name).tokenizer


class _Sacrebleu(Metric):
    """sacrebleu has no public way to its statistics; tests compare ours with its public scores."""

    pooled = True
    scorer: Any

    @cached_property
    def _prepared(self) -> Any:
        def prepare(references: tuple[str, ...]) -> Any:
            return self.scorer._cache_references([[text] for text in references])[0]

        return lru_cache(maxsize=16)(prepare)

    def measure(self, segment: Segment) -> Statistics:
        output = self.scorer._preprocess_segment(segment.output)
        return self.scorer._compute_segment_statistics(output, self._prepared(segment.references))

    def segment_score(self, statistics: Statistics) -> float:
        return self.scorer._compute_score_from_stats(statistics).score

    def corpus_score(self, statistics: Sequence[Statistics]) -> float:
        return self.scorer._compute_score_from_stats(column_sums(statistics)).score

    def settings(self) -> dict[str, Any]:
        self.scorer.num_refs = 1
        fields = str(self.scorer.get_signature()).split("|")[1:]
        return dict(field.split(":") for field in fields)


class Bleu(_Sacrebleu):
    description = gettext_noop("Word n-gram precision up to order 4, 0–100")
    defaults = {"tokenize": "", "lowercase": False}
    choices = {"tokenize": ("13a", "zh", "intl", "char", "none")}
    order: ClassVar[int] = 4

    def __init__(self, name: str, **options: Any) -> None:
        super().__init__(name, **options)
        common = {
            "tokenize": self.options["tokenize"] or tokenizer_name(self),
            "lowercase": self.options["lowercase"],
            "max_ngram_order": self.order,
        }
        self.scorer = BLEU(**common)
        # Without the effective order, any sentence under four words would score 0.
        self._sentence_scorer = BLEU(**common, effective_order=True)

    def segment_score(self, statistics: Statistics) -> float:
        return self._sentence_scorer._compute_score_from_stats(statistics).score

    def settings(self) -> dict[str, Any]:
        return ({} if self.order == 4 else {"order": self.order}) | super().settings()


class Bleu1(Bleu):
    description = gettext_noop("BLEU on single words, 0–100")
    order = 1


class Bleu2(Bleu):
    description = gettext_noop("BLEU up to order 2, 0–100")
    order = 2


class Bleu3(Bleu):
    description = gettext_noop("BLEU up to order 3, 0–100")
    order = 3


class Chrf(_Sacrebleu):
    description = gettext_noop("Character n-gram F-score, 0–100")
    word_order: ClassVar[int] = 0

    @cached_property
    def scorer(self) -> Any:
        return CHRF(word_order=self.word_order)


class ChrfPlusPlus(Chrf):
    description = gettext_noop("chrF with word unigrams and bigrams, 0–100")
    word_order = 2
