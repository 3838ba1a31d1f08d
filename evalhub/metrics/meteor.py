"""METEOR with exact, stem and synonym matches, and the parameters of Lavie and Agarwal (2007).

By default it equals NLTK's, which is not Meteor 1.5: that adds paraphrases and scores far lower.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

from evalhub.core.i18n import gettext_noop
from evalhub.metrics.bleu import mteval_tokens, tokenizer_name
from evalhub.metrics.contract import Metric, Segment
from evalhub.metrics.stems import is_english, stemmer, stemmer_name
from evalhub.metrics.wordnet import installed_wordnet

_ALPHA, _BETA, _GAMMA = 0.9, 3, 0.5

Stage = tuple[Callable[[str], Iterable[str]], Callable[[str], str]]
"""The forms that an output's word may match, and the form of a reference's word."""


class Meteor(Metric):
    description = gettext_noop("Word matches by form, stem and synonym, as in NLTK, 0–1")
    defaults = {"synonyms": "stems"}
    # NLTK looks up stems, many of which are no words; `words` finds more synonyms.
    choices = {"synonyms": ("stems", "words", "none")}

    @property
    def _synonyms(self) -> str:
        return self.options["synonyms"] if is_english(self.language) else "none"

    def load(self) -> None:
        stem = stemmer(self.language)
        self._stages: list[Stage] = [(lambda word: [word], str), (lambda word: [stem(word)], stem)]
        if self._synonyms != "none":
            form = stem if self._synonyms == "stems" else str
            synonyms = lru_cache(maxsize=2**14)(installed_wordnet().synonyms)
            self._stages.append((lambda word: synonyms(form(word)), form))

    def measure(self, segment: Segment) -> float:
        output, *references = (
            mteval_tokens(self, text.lower()) for text in (segment.output, *segment.references)
        )
        return max(self._against(output, reference) for reference in references)

    def _against(self, output: list[str], reference: list[str]) -> float:
        aligned = self._align(output, reference)
        if not aligned:
            return 0.0
        mean = len(aligned) / (_ALPHA * len(reference) + (1 - _ALPHA) * len(output))
        chunks = sum(aligned.get(place - 1) != match - 1 for place, match in aligned.items())
        return mean * (1 - _GAMMA * (chunks / len(aligned)) ** _BETA)

    def _align(self, output: list[str], reference: list[str]) -> dict[int, int]:
        """Stage by stage and from the end, give each word the last match that is still free."""
        aligned: dict[int, int] = {}
        for accepted, form in self._stages:
            free = defaultdict(list)
            for match in sorted(set(range(len(reference))) - set(aligned.values())):
                free[form(reference[match])].append(match)
            for place in sorted(set(range(len(output))) - aligned.keys(), reverse=True):
                options = [free[word] for word in accepted(output[place]) if free.get(word)]
                if options:
                    aligned[place] = max(options, key=lambda matches: matches[-1]).pop()
        return aligned

    def settings(self) -> dict[str, Any]:
        return {
            "variant": "nltk",
            "tok": tokenizer_name(self),
            "case": "lc",
            "stem": stemmer_name(self.language),
            "wordnet": self._synonyms,
            "multi": "best",
        }
