"""Guessing a source's words from an output: Hovy and Lin's Shannon game, as a cloze."""

import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, Literal

import regex
from pydantic import Field

from evalhub.core.criteria import Criterion
from evalhub.core.i18n import _
from evalhub.core.items import ItemRecord, Screen
from evalhub.protocols.answers import InvalidValue, Measurement, clean_mapping, clean_text
from evalhub.protocols.questions.base import Question, Random, Subject

NO_SUMMARY = "(no summary)"
"""The system with empty outputs, which shows how much can be guessed from the gaps alone."""
MAX_GUESS_LENGTH = 60
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_IS_UNSPACED = regex.compile(f"[{_UNSPACED}]")
# Where no spaces mark the words, a gap is two letters.
_WORD = regex.compile(
    rf"(?V1)(?P<unspaced>(?:[[{_UNSPACED}]&&\p{{L}}]\p{{M}}*){{1,2}})"
    rf"|[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]+"
)


def _plain(text: str) -> str:
    return "".join(
        found[0] for found in _WORD.finditer(unicodedata.normalize("NFKC", text))
    ).casefold()


def gaps_in(source: str, most: int) -> list[tuple[int, int]]:
    """The most telling word of each stretch, chosen without a look at any output.

    A word that the text repeats could be read off it, and a short one is mostly grammar.
    """
    words = list(_WORD.finditer(source))
    counts = Counter(word[0].casefold() for word in words)
    pairs = Counter(map("".join, pairwise(source)))
    number = min(most, len(words) // 4)

    def merit(word: regex.Match[str]) -> tuple[bool, bool, int]:
        is_full = len(word[0]) >= (2 if word["unspaced"] else 4) or word[0].isdecimal()
        seen = pairs[word[0]] if word["unspaced"] else counts[word[0].casefold()]
        # Among equals no length is favoured: the longest words are the rarest.
        return is_full, seen == 1, word.start() * 7919 % 101

    stretches = (
        words[len(words) * n // number : len(words) * (n + 1) // number - 1] for n in range(number)
    )
    return [max(stretch, key=merit).span() for stretch in stretches]


class Gaps(Question):
    """The source with some words left out. A guess is right if it is the word, in any case."""

    type: Literal["gaps"] = "gaps"
    about: Literal["output"] = "output"
    gaps: int = Field(12, ge=1, le=60)

    controls = frozenset()

    def words(self, screen: Screen) -> dict[str, str]:
        spans = enumerate(gaps_in(screen.source, self.gaps), 1)
        return {str(number): screen.source[start:end] for number, (start, end) in spans}

    def criteria(self) -> list[Criterion]:
        return [self._criterion("binary", 0, 1)]

    def meaning(self) -> object:
        return self.gaps

    def baselines(self) -> dict[str, str]:
        return {NO_SUMMARY: ""}

    def check_item(self, item: ItemRecord) -> None:
        if not gaps_in(item.source, self.gaps):
            raise InvalidValue(_("It needs a source of at least four words."))

    def clean(self, value: object, subject: Subject) -> dict[str, str]:
        """A gap that is left empty is a wrong guess, so nobody gains by leaving hard ones."""
        words = self.words(subject.screen)
        given = clean_mapping(value, words)
        guesses = {
            part: clean_text(given.get(part, ""), MAX_GUESS_LENGTH, may_be_blank=True).strip()
            for part in words
        }
        if self.required and not all(guesses.values()):
            raise InvalidValue(_("Fill every gap. If you do not know, guess."))
        return guesses

    def simulate(self, quality: float, subject: Subject, rng: Random) -> dict[str, str]:
        words = self.words(subject.screen).items()
        return {part: word if rng.random() < quality else "?" for part, word in words}

    def measure(self, value: Any, subject: Subject) -> Iterator[Measurement]:
        for part, word in self.words(subject.screen).items():
            right = float(_plain(value[part]) == _plain(word))
            extra = {"statement": word, "chosen": value[part]}
            yield Measurement(subject.output.key, self.criterion_name, right, part, extra)

    def present(self, screen: Screen) -> dict[str, Any]:
        """`pieces` is the text between the gaps. The words themselves stay on the server.

        `letters` gives each gap's length, where no spaces show what a word is.
        """
        spans = gaps_in(screen.source, self.gaps)
        starts, ends = [0, *(end for _start, end in spans)], [start for start, _end in spans]
        pieces = [screen.source[a:b] for a, b in zip(starts, [*ends, None], strict=True)]
        letters = [b - a if _IS_UNSPACED.match(screen.source, a) else 0 for a, b in spans]
        shown = {"pieces": pieces, "letters": letters, "max_length": MAX_GUESS_LENGTH}
        return super().present(screen) | shown
