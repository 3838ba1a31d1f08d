"""Attachment scores of the CoNLL 2018 shared task (Zeman et al. 2018), one sentence at a time."""

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

from rapidfuzz.distance import LCSseq

from evalhub.core.i18n import _, gettext_noop
from evalhub.errors import InputError
from evalhub.metrics.conllu import Word, sentences_in
from evalhub.metrics.contract import Metric, Segment, Statistics, ratio


class Uas(Metric):
    description = gettext_noop("F1 of words attached to the right head, from CoNLL-U, 0–100")
    pooled = True
    is_a_test = True
    labelled: ClassVar[bool] = False

    def measure(self, segment: Segment) -> Statistics:
        gold, given = _words(segment.references[0]), _words(segment.output)
        partner = {ours + 1: right + 1 for right, ours in _aligned(gold, given)}
        heads: dict[int | None, int] = {0: 0}
        heads.update(partner.items())
        correct = sum(
            heads.get(given[ours - 1].head, -1) == gold[right - 1].head
            and (not self.labelled or given[ours - 1].relation == gold[right - 1].relation)
            for ours, right in partner.items()
        )
        return [correct, len(gold) + len(given)]

    def segment_score(self, statistics: Statistics) -> float:
        return 100 * ratio(2 * statistics[0], statistics[1])

    def settings(self) -> dict[str, Any]:
        return {"align": "conll18", "punct": True}


class Las(Uas):
    description = gettext_noop("F1 of words with the right head and relation, from CoNLL-U, 0–100")
    labelled = True


def _words(text: str) -> list[Word]:
    try:
        sentences = list(sentences_in(text.split("\n")))
    except InputError:
        raise InputError(_("It needs parses and their gold, in files named .conllu.")) from None
    if not sentences:
        return []
    # A parser's token may reach in from the sentence before.
    offset = sentences[0].comments.get("offset", "")
    for word in sentences[0].words if offset.isdecimal() else ():
        word.start, word.end = word.start + int(offset), word.end + int(offset)
    return sentences[0].words


def _aligned(gold: Sequence[Word], given: Sequence[Word]) -> Iterator[tuple[int, int]]:
    """Words pair up by their place, and around tokens of several words by their forms."""
    by_place = {(one.start, one.end): index for index, one in enumerate(given) if not one.token}
    stretches = _stretches([*gold, *given])
    for index, word in enumerate(gold):
        is_apart = not any(start <= word.start and word.end <= end for start, end in stretches)
        if is_apart and (word.start, word.end) in by_place:
            yield index, by_place[word.start, word.end]
    for start, end in stretches:
        right, ours = (
            [index for index, word in enumerate(words) if start <= word.start and word.end <= end]
            for words in (gold, given)
        )
        forms = [gold[i].form.lower() for i in right], [given[i].form.lower() for i in ours]
        for block in LCSseq.editops(*forms).as_matching_blocks():
            yield from ((right[block.a + n], ours[block.b + n]) for n in range(block.size))


def _stretches(words: Sequence[Word]) -> list[tuple[int, int]]:
    """Where either side has a token of several words. Those that overlap are one."""
    merged: list[tuple[int, int]] = []
    for start, end in sorted({(word.start, word.end) for word in words if word.token}):
        if merged and start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged
