"""Reading comprehension, scored as SQuAD and CMRC 2018 score it: from 0 to 100."""

import re
import string
from abc import abstractmethod
from collections import Counter
from difflib import SequenceMatcher
from typing import Any

from evalhub.core.i18n import gettext_noop
from evalhub.metrics.contract import Metric, Segment, ratio
from evalhub.metrics.text import shared_count

_NO_ASCII_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLE = re.compile(r"\b(?:a|an|the)\b")
# ASCII commas, full stops and brackets stay, and so does the ellipsis.
_NO_CMRC_PUNCTUATION = str.maketrans("", "", "-:_*^/\\~`+=，。：？！“”；’《》·、「」（）－～『』")
_HAN_OR_OTHER = re.compile("([\u4e00-\u9fa5])|([^\u4e00-\u9fa5]+)")


class _Squad(Metric):
    """Rajpurkar et al. (2016, 2018). A question without a reference is unanswerable."""

    optional = ("references",)
    is_a_test = True

    @abstractmethod
    def _credit(self, given: list[str], right: list[str]) -> float: ...

    def measure(self, segment: Segment) -> float:
        answers = [words for text in segment.references if (words := _squad_words(text))] or [[]]
        given = _squad_words(segment.output)
        return 100 * max(self._credit(given, right) for right in answers)

    def settings(self) -> dict[str, Any]:
        return {"norm": "squad-v2.0"}


def _squad_words(text: str) -> list[str]:
    return _ARTICLE.sub(" ", text.lower().translate(_NO_ASCII_PUNCTUATION)).split()


class SquadEm(_Squad):
    description = gettext_noop("SQuAD's exact match, unanswerable questions included, 0–100")

    def _credit(self, given: list[str], right: list[str]) -> float:
        return float(given == right)


class SquadF1(_Squad):
    description = gettext_noop("SQuAD's F1 of the words shared with the best answer, 0–100")

    def _credit(self, given: list[str], right: list[str]) -> float:
        if not (given and right):
            return float(given == right)
        return 2 * shared_count(Counter(given), Counter(right)) / (len(given) + len(right))


def _cmrc_text(text: str) -> str:
    return text.lower().strip().translate(_NO_CMRC_PUNCTUATION)


class CmrcEm(Metric):
    """Cui et al. (2019)."""

    description = gettext_noop("CMRC 2018's exact match for Chinese answers, 0–100")
    is_a_test = True

    def measure(self, segment: Segment) -> float:
        return 100.0 * (_cmrc_text(segment.output) in map(_cmrc_text, segment.references))

    def settings(self) -> dict[str, Any]:
        return {"norm": "cmrc2018"}


class CmrcF1(CmrcEm):
    description = gettext_noop("CMRC 2018's F1 of the longest run shared with an answer, 0–100")

    def load(self) -> None:
        from nltk import NLTKWordTokenizer

        self._split = NLTKWordTokenizer().tokenize

    def _tokens(self, text: str) -> list[str]:
        runs = _HAN_OR_OTHER.findall(_cmrc_text(text))
        return [token for han, other in runs for token in ([han] if han else self._split(other))]

    def measure(self, segment: Segment) -> float:
        given = self._tokens(segment.output)

        def f1(right: list[str]) -> float:
            run = SequenceMatcher(None, given, right, autojunk=False).find_longest_match().size
            return ratio(2 * run, len(given) + len(right))

        return 100 * max(f1(self._tokens(text)) for text in segment.references)
