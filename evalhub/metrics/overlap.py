"""Plain word overlap: exact match, token F1, use of given knowledge, and GTM."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, ClassVar

import regex

from evalhub.core.i18n import _, gettext_noop
from evalhub.errors import InputError
from evalhub.metrics.bleu import mteval_tokens, tokenizer_name
from evalhub.metrics.contract import Metric, Segment, Statistics, f_score, ratio
from evalhub.metrics.stems import is_english
from evalhub.metrics.text import shared_count, tokens

_PUNCTUATION = regex.compile(r"[\p{P}$+<=>^`|~]")
# Signs and the marks inside a number are part of an answer: -5 is not 5, nor 1.5 "1 5".
_OF_A_NUMBER = r"(?<=\d)[.,:/](?=\d)|(?<![\p{Cased}\d)\]%.-])(?:-\.?|\.)(?=\d)"
_OTHER_PUNCTUATION = regex.compile(rf"(?:{_OF_A_NUMBER})(*SKIP)(*FAIL)|{_PUNCTUATION.pattern}")
_THOUSANDS = regex.compile(r"(?<![0-9.,])[1-9][0-9]{0,2}(,[0-9]{3})+(?![0-9,])")
_ARTICLES = frozenset({"a", "an", "the"})


class _Normalised(Metric):
    """Compares texts as ParlAI does: without case, punctuation or English articles."""

    def _words(self, text: str) -> list[str]:
        if self.pretokenized:
            return text.lower().split()
        dropped = _ARTICLES if is_english(self.language) else ()
        return [word for word in tokens(_PUNCTUATION.sub(" ", text.lower())) if word not in dropped]

    def _overlap(self, output: str, target: str) -> dict[str, float]:
        ours, theirs = Counter(self._words(output)), Counter(self._words(target))
        hits = shared_count(ours, theirs)
        precision, recall = ratio(hits, ours.total()), ratio(hits, theirs.total())
        return {"precision": precision, "recall": recall, "f1": f_score(precision, recall)}

    def settings(self) -> dict[str, Any]:
        return {
            "case": "lc",
            "punct": self.pretokenized,
            "articles": self.pretokenized or not is_english(self.language),
        }


class _Answers(_Normalised):
    """For short answers, of which normalising must not drop what tells right from wrong."""

    def _words(self, text: str) -> list[str]:
        if self.pretokenized:
            return text.lower().split()
        text, dropped = text.lower().replace("−", "-"), frozenset[str]()
        if is_english(self.language):
            text, dropped = _THOUSANDS.sub(lambda found: found[0].replace(",", ""), text), _ARTICLES
        words = tokens(_OTHER_PUNCTUATION.sub(" ", text))
        # The choice "A" is no article, and "?" is an answer if nothing else is there.
        return [word for word in words if word not in dropped] or words or text.split()

    def settings(self) -> dict[str, Any]:
        return super().settings() | {"numbers": "whole"}


class ExactMatch(_Answers):
    description = gettext_noop("Whether the output equals a reference once normalised, 0–1")

    def measure(self, segment: Segment) -> float:
        return float(self._words(segment.output) in map(self._words, segment.references))


class TokenF1(_Answers):
    description = gettext_noop("F1 of the words shared with the closest reference, 0–1")

    def measure(self, segment: Segment) -> float:
        return max(self._overlap(segment.output, text)["f1"] for text in segment.references)


class KnowledgeF1(_Normalised):
    description = gettext_noop("F1 of the words shared with the given knowledge, 0–1")
    needs = ("knowledge",)
    part: ClassVar[str] = "f1"

    def measure(self, segment: Segment) -> float:
        return self._overlap(segment.output, segment.knowledge)[self.part]


class KnowledgePrecision(KnowledgeF1):
    description = gettext_noop("Share of the output's words that the knowledge holds, 0–1")
    part = "precision"


class KnowledgeRecall(KnowledgeF1):
    description = gettext_noop("Share of the knowledge's words that the output holds, 0–1")
    part = "recall"


class Gtm(Metric):
    """The General Text Matcher (Turian et al. 2003). Exponents above 1 reward longer runs."""

    description = gettext_noop("F1 of the largest one-to-one matching of words, 0–1")
    pooled = True
    defaults = {"exponent": 1.0}

    def load(self) -> None:
        if not 1 <= self.options["exponent"] <= 10:
            raise InputError(_("Its exponent must be from 1 to 10."))

    def measure(self, segment: Segment) -> Statistics:
        output = mteval_tokens(self, segment.output)
        exponent = self.options["exponent"]
        matchings = []
        for text in segment.references:
            reference = mteval_tokens(self, text)
            size = sum(run**exponent for run in _runs(output, reference)) ** (1 / exponent)
            matchings.append([size, len(output) + len(reference)])
        return max(matchings, key=self.segment_score)

    def segment_score(self, statistics: Statistics) -> float:
        return ratio(2 * statistics[0], statistics[1])

    def settings(self) -> dict[str, Any]:
        return {"tok": tokenizer_name(self), "case": "mixed", "multi": "best", **self.options}


def _runs(output: Sequence[str], reference: Sequence[str]) -> list[int]:
    """The lengths of matching runs that share no word, the longest taken first."""
    places = defaultdict(list)
    for place, word in enumerate(reference):
        places[word].append(place)
    hits = [(row, column) for row, word in enumerate(output) for column in places[word]]
    runs = []
    while hits:
        ending_at: dict[tuple[int, int], int] = {}
        for row, column in hits:
            ending_at[row, column] = ending_at.get((row - 1, column - 1), 0) + 1
        longest = max(ending_at.values())
        rows: set[int] = set()
        columns: set[int] = set()
        for (row, column), length in ending_at.items():
            spans = range(row, row - length, -1), range(column, column - length, -1)
            if length == longest and rows.isdisjoint(spans[0]) and columns.isdisjoint(spans[1]):
                rows.update(spans[0])
                columns.update(spans[1])
                runs.append(length)
        hits = [(row, column) for row, column in hits if row not in rows and column not in columns]
    return runs
