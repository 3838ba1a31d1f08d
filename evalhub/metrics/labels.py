"""Tests whose answer is one choice, word or label."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from evalhub.core.i18n import gettext_noop
from evalhub.metrics.contract import Metric, Segment, Statistics

_ANNOUNCED = re.compile(r"answer is:?|answer\**:|答案(?:是|为|為)?:|答案(?:是|为|為)")
_OPTION = re.compile(r"^[ \t]*\(?([a-z]|[0-9]{1,2})[).、:][ \t]*(\S.*)$", re.MULTILINE)
_BEGINS_WITH_KEY = re.compile(r"\(?([a-z]|[0-9]{1,2})[).、:](?![0-9])(.*)", re.DOTALL)
_KEY_IN_BRACKETS = re.compile(r"\(([a-z]|[0-9]{1,2})\)")
_WHOLE_NUMBER = re.compile(r"(-?[0-9]+)\.0+")
_LEAST_USES_OF_A_LABEL = 5


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _label(text: str) -> str:
    """Without case, quotes, brackets, a final stop, or the `.0` that a spreadsheet adds."""
    plain = " ".join(_folded(text).split())
    bare = plain.lstrip(" \"'“‘([*").rstrip(" \"'”’)]*.。")
    if not any(map(str.isalnum, bare)):
        # The signs are the answer itself, as in a test of closing brackets.
        return plain.removesuffix(".") or plain
    return whole[1] if (whole := _WHOLE_NUMBER.fullmatch(bare)) else bare


def _options(source: str) -> dict[str, str]:
    """The last list in a question that counts from A or 1, so not that of a worked example."""
    options: dict[str, str] = {}
    for key, text in _OPTION.findall(_folded(source)):
        if key in ("a", "1"):
            options = {}
        if key in (chr(ord("a") + len(options)), str(len(options) + 1)):
            options[key] = _label(text)
    return options if len(options) > 1 else {}


def _choice(text: str, options: dict[str, str]) -> str:
    """An option's key, where the text names one option by its key, its words or both."""
    label = _label(text)
    if label in options:
        return label
    if len(keys := [key for key, words in options.items() if words == label]) == 1:
        return keys[0]
    begun = _BEGINS_WITH_KEY.fullmatch(_folded(text).strip(" \n*"))
    if begun and begun[1] in options:
        others = set(_KEY_IN_BRACKETS.findall(begun[2])) | {_label(begun[2])}
        if not others & (options.keys() - {begun[1]}):
            return begun[1]
    return label


class Accuracy(Metric):
    """An answer that cannot be read as a choice is wrong."""

    description = gettext_noop("Right answers to multiple-choice or cloze questions, 0–100")
    optional = ("source",)
    defaults = {"choices": 0}
    is_a_test = True

    def measure(self, segment: Segment) -> float:
        options = _options(segment.source)
        *reasoning, last = _ANNOUNCED.split(_folded(segment.output))
        given = last.strip(" \n*").partition("\n")[0] if reasoning else last
        right = {_choice(text, options) for text in segment.references} - {""}
        return 100.0 * bool({_choice(given, options), _label(segment.output)} & right)

    def landmarks(
        self, segments: Sequence[Segment], statistics: Sequence[Statistics]
    ) -> dict[str, float]:
        """An open cloze has no chance level: its answers are no small, closed set."""
        if self.options["choices"] > 0:
            return {"chance": 100 / self.options["choices"]}
        questions = {(row.item, row.source, row.references[0]) for row in segments}
        offered = [len(_options(source)) for _item, source, _right in questions]
        if offered and all(offered):
            return {"chance": fmean(100 / count for count in offered)}
        labels = len({_label(right) for _item, _source, right in questions})
        is_closed = 1 < labels <= len(questions) / _LEAST_USES_OF_A_LABEL
        return {"chance": 100 / labels} if is_closed else {}

    def settings(self) -> dict[str, Any]:
        return {"case": "lc", "answer": "last"}


class MacroF1(Metric):
    """As scikit-learn's: the mean over every label that is right or given at least once."""

    description = gettext_noop("The mean of each label's F1, as for intents, 0–1")
    defaults = {"labels": "all"}
    choices = {"labels": ("all", "gold")}
    is_a_test = True

    def measure(self, segment: Segment) -> Statistics:
        given, right = _label(segment.output), list(map(_label, segment.references))
        return [given, given if given in right else right[0]]

    def segment_score(self, statistics: Statistics) -> float:
        return float(statistics[0] == statistics[1])

    def corpus_score(self, statistics: Sequence[Statistics]) -> float:
        given, right = (Counter(side) for side in zip(*statistics, strict=True))
        hits = Counter(one for one, other in statistics if one == other)
        labels = right + given if self.options["labels"] == "all" else right
        return fmean(2 * hits[label] / (given[label] + right[label]) for label in labels)

    def settings(self) -> dict[str, Any]:
        return {"case": "lc", **self.options}
