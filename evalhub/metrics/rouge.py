"""The ROUGE family (Lin 2004), on 0–1. With several references, the best one counts."""

from abc import abstractmethod
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any, ClassVar

import regex
from rapidfuzz.distance import LCSseq

from evalhub.core.i18n import gettext_noop
from evalhub.metrics.contract import Metric, Segment, f_score, ratio
from evalhub.metrics.stems import stemmer, stemmer_name
from evalhub.metrics.text import characters, is_unspaced, ngrams, shared_count, words

Lines = list[list[str]]

_ACCENTED = regex.compile(r"[\p{Latin}--a-z]", regex.V1)
_TOKENIZERS: dict[str, Callable[[str], list[str]]] = {
    "words": words,
    "char": characters,
    "none": lambda text: text.lower().split(),
    # Published English scores come from tools that take `é` for punctuation. They drop other
    # scripts too, which we keep.
    "en": lambda text: words(text if text.isascii() else _ACCENTED.sub(" ", text.lower())),
}
_WEIGHT = 1.2
_SKIP = 4


class _Rouge(Metric):
    defaults = {"measure": "f", "stem": False, "tokenize": ""}
    choices = {"measure": ("f", "precision", "recall"), "tokenize": tuple(_TOKENIZERS)}

    @abstractmethod
    def _prepare(self, text: str) -> Any: ...

    @abstractmethod
    def _precision_and_recall(self, output: Any, reference: Any) -> tuple[float, float]: ...

    @cached_property
    def _tokenizer(self) -> str:
        spaced = "en" if self.language == "en" else "words"
        by_language = "char" if is_unspaced(self.language) else spaced
        return self.options["tokenize"] or ("none" if self.pretokenized else by_language)

    @cached_property
    def _prepare_reference(self) -> Callable[[str], Any]:
        return lru_cache(maxsize=16)(self._prepare)

    def _tokens(self, text: str) -> list[str]:
        found = _TOKENIZERS[self._tokenizer](text)
        if not self.options["stem"]:
            return found
        stem = stemmer(self.language)
        return [stem(word) if len(word) > 3 else word for word in found]

    def _lines(self, text: str) -> Lines:
        return [found for line in text.split("\n") if (found := self._tokens(line))]

    def measure(self, segment: Segment) -> float:
        output = self._prepare(segment.output)
        results = (
            self._precision_and_recall(output, self._prepare_reference(reference))
            for reference in segment.references
        )
        best = max((f_score(*result), *result) for result in results)
        return best[self.choices["measure"].index(self.options["measure"])]

    def settings(self) -> dict[str, Any]:
        return {
            "measure": self.options["measure"],
            "tok": self._tokenizer,
            "case": "mixed" if self._tokenizer == "char" else "lc",
            "stem": self.options["stem"] and stemmer_name(self.language),
            "multi": "best-f",
        }


class _Counted(_Rouge):
    def _precision_and_recall(self, output: Counter, reference: Counter) -> tuple[float, float]:
        hits = shared_count(output, reference)
        return ratio(hits, output.total()), ratio(hits, reference.total())


class Rouge1(_Counted):
    description = gettext_noop("F1 of shared words, 0–1")

    def _prepare(self, text: str) -> Counter:
        return Counter(self._tokens(text))


class Rouge2(_Counted):
    description = gettext_noop("F1 of shared word pairs, 0–1")

    def _prepare(self, text: str) -> Counter:
        return ngrams(self._tokens(text), 2)


class RougeS(_Counted):
    description = gettext_noop("F1 of word pairs with up to four words between them, 0–1")
    with_unigrams: ClassVar[bool] = False

    def _prepare(self, text: str) -> Counter:
        found = self._tokens(text)
        # ROUGE-1.5.5 leaves the last word out of the unigrams.
        counts: Counter = Counter(found[:-1] if self.with_unigrams else ())
        for step in range(1, _SKIP + 2):
            counts.update(zip(found, found[step:], strict=False))
        return counts

    def settings(self) -> dict[str, Any]:
        return {"skip": _SKIP} | super().settings()


class RougeSU(RougeS):
    description = gettext_noop("ROUGE-S with single words counted too, 0–1")
    with_unigrams = True


class RougeL(_Rouge):
    description = gettext_noop("F1 of the longest common subsequence, 0–1")

    def _prepare(self, text: str) -> list[str]:
        return self._tokens(text)

    def _precision_and_recall(self, output: list[str], reference: list[str]) -> tuple[float, float]:
        hits = LCSseq.similarity(output, reference)
        return ratio(hits, len(output)), ratio(hits, len(reference))


class RougeLsum(_Rouge):
    description = gettext_noop("ROUGE-L line by line, as ROUGE-1.5.5 computes it, 0–1")

    def _prepare(self, text: str) -> Lines:
        return self._lines(text)

    def _precision_and_recall(self, output: Lines, reference: Lines) -> tuple[float, float]:
        matched: list[str] = []
        for line in reference:
            places: dict[str, int] = defaultdict(int)
            for place, word in enumerate(line):
                places[word] |= 1 << place
            common = set().union(*(_common_places(places, len(line), other) for other in output))
            matched += map(line.__getitem__, common)
        available = Counter(chain(*output))
        hits = shared_count(Counter(matched), available)
        return ratio(hits, available.total()), ratio(hits, sum(map(len, reference)))


def _common_places(places: dict[str, int], length: int, other: Sequence[str]) -> list[int]:
    """Where a longest common subsequence lies in a line, given as each word's places in bits.

    The table's columns are bit vectors (Hyyrö 2004); the way back prefers what ROUGE-1.5.5 prefers.
    """
    flat = -1
    columns = []
    for word in other:
        matches = places.get(word, 0)
        if matches:
            taken = flat & matches
            flat = (flat + taken) | (flat - taken)
        columns.append((matches, matches | ~flat))
    common = []
    row = length
    for matches, stops in reversed(columns):
        row = (stops & ((1 << row) - 1)).bit_length()
        if not row:
            break
        if matches >> (row - 1) & 1:
            row -= 1
            common.append(row)
    return common


class RougeW(_Rouge):
    description = gettext_noop("ROUGE-Lsum that favours consecutive matches, 0–1")
    defaults = _Rouge.defaults | {"scale": ""}
    choices = _Rouge.choices | {"scale": ("perl", "paper")}

    @property
    def _scale(self) -> str:
        """ROUGE-1.5.5 weights the reference's length twice, so that a copy scores below 1.

        Published figures have that flaw. It cannot read unspaced scripts, so those go without.
        """
        return self.options["scale"] or ("paper" if is_unspaced(self.language) else "perl")

    def _prepare(self, text: str) -> Lines:
        return self._lines(text)

    def _precision_and_recall(self, output: Lines, reference: Lines) -> tuple[float, float]:
        available = Counter(chain(*output))
        output_weight, reference_weight = (
            sum(len(line) ** _WEIGHT for line in lines) for lines in (output, reference)
        )
        if self._scale == "perl":
            output_weight, reference_weight = (
                available.total() ** _WEIGHT,
                reference_weight**_WEIGHT,
            )
        weight = 0.0
        for line in reference:
            common = set().union(*(_weighted_common_places(line, other) for other in output))
            run = 0
            for place in sorted(common):
                if available[line[place]]:
                    available[line[place]] -= 1
                    run += 1
                    if place + 1 not in common:
                        weight += run**_WEIGHT
                        run = 0
        precision, recall = ratio(weight, output_weight), ratio(weight, reference_weight)
        return min(1.0, precision) ** (1 / _WEIGHT), recall ** (1 / _WEIGHT)

    def settings(self) -> dict[str, Any]:
        return {"weight": _WEIGHT, "scale": self._scale} | super().settings()


def _weighted_common_places(line: Sequence[str], other: Sequence[str]) -> list[int]:
    table = [[0.0] * (len(other) + 1)]
    runs: dict[int, int] = {}
    for word in line:
        above, current, runs_above, runs = table[-1], [0.0], runs, {}
        for column, rival in enumerate(other):
            if word == rival:
                run = runs[column] = runs_above.get(column - 1, 0) + 1
                current.append(above[column] + run**_WEIGHT - (run - 1) ** _WEIGHT)
            else:
                current.append(max(above[column + 1], current[column]))
        table.append(current)
    common = []
    row, column = len(line), len(other)
    while row and column:
        if line[row - 1] == other[column - 1]:
            row, column = row - 1, column - 1
            common.append(row)
        elif table[row - 1][column] >= table[row][column - 1]:
            row -= 1
        else:
            column -= 1
    return common
