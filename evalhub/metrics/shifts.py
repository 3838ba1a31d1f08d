"""Tercom's count of edits and shifts, equal to sacrebleu's but quicker.

Tercom tries every permitted shift under an edit distance confined to a beam round the diagonal.
The unconfined distance is cheap and never larger, so it rules out nearly all shifts unseen.

The beam loses the alignment after a long deletion or insertion, and then counts edits that nobody
made. Without it, each shift saves at least the edit that it costs, so the count never exceeds the
plain word distance.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

import sacrebleu  # noqa: F401  # Before its part, or a thread that imports it too can deadlock.
from rapidfuzz.distance import Levenshtein
from sacrebleu.metrics.lib_ter import BeamEditDistance, trace_to_alignment

_LONGEST_SHIFT = 10
_FARTHEST_SHIFT = 50
_BEAM = 25
_MOST_TRIES = 1000
_SWAP_SIDES = str.maketrans("id", "di")

Shift = tuple[int, int, int]
"""Where the moved words start, how many they are, and where they go."""


def count_edits(output: Sequence[str], reference: Sequence[str], *, beam: bool = True) -> int:
    if not output or not reference:
        return max(len(output), len(reference))
    # A character for each distinct word makes slicing and comparing cheap.
    letters = {word: chr(number) for number, word in enumerate({*output, *reference})}
    text = "".join(letters[word] for word in output)
    target = _Target("".join(letters[word] for word in reference), beam)
    shifts = tries = 0
    while True:
        distance, trace = target.align(text)
        candidates = []
        for candidate in target.shifts(text, trace):
            candidates.append(candidate)
            tries += 1
            if tries >= _MOST_TRIES:
                return shifts + distance
        shifted = _best_shift(text, candidates, target, distance)
        if shifted is None:
            return shifts + distance
        text = shifted
        shifts += 1


def _best_shift(text: str, candidates: list[Shift], target: "_Target", distance: int) -> str | None:
    """The closest result; among equals the longest, then the earliest, shift."""
    hopes = []
    for start, length, place in set(candidates):
        shifted = _moved(text, start, length, place)
        at_least = Levenshtein.distance(shifted, target.text)
        hopes.append(((at_least, -length, start, place), shifted))
    best: tuple[int, ...] = (distance, -_LONGEST_SHIFT - 1)
    winner = None
    for hope, shifted in sorted(hopes):
        if hope > best:
            break
        actual = (target.align(shifted)[0], *hope[1:])
        if actual < best:
            best, winner = actual, shifted
    return winner


def _moved(text: str, start: int, length: int, place: int) -> str:
    rest = text[:start] + text[start + length :]
    place -= length if place > start + length else 0
    return rest[:place] + text[start : start + length] + rest[place:]


class _Target:
    """A reference, indexed for aligning many outputs with it."""

    def __init__(self, text: str, beam: bool) -> None:
        self.text, self._beam = text, beam
        self._places: dict[str, list[int]] = defaultdict(list)
        self._bits: dict[str, int] = defaultdict(int)
        for place, word in enumerate(text):
            self._places[word].append(place)
            self._bits[word] |= 1 << place
        self._within_beam = BeamEditDistance(list(text))

    def align(self, output: str) -> tuple[int, str]:
        """The distance, within any beam, and its operations in sacrebleu's notation."""
        rows = self._steps(output)

        def cost(row: int, column: int) -> int:
            rises, falls = rows[row]
            before = (1 << column) - 1
            return row + (rises & before).bit_count() - (falls & before).bit_count()

        row, column = len(output), len(self.text)
        slope = column / row
        distance = left = cost(row, column)
        trace = []
        while row and column:
            if self._beam and not -_BEAM <= column - math.floor(row * slope) < _BEAM:
                return self._within_beam(list(output))
            if output[row - 1] == self.text[column - 1]:
                operation = " "
            elif cost(row - 1, column - 1) < left:
                operation = "s"
            else:
                operation = "d" if cost(row - 1, column) < left else "i"
            trace.append(operation)
            row -= operation != "i"
            column -= operation != "d"
            left -= operation != " "
        if self._beam and math.floor(row * slope) > _BEAM:
            return self._within_beam(list(output))
        return distance, "d" * row + "i" * column + "".join(reversed(trace))

    def _steps(self, output: str) -> list[tuple[int, int]]:
        """Each row of the distance table, as the bits at which it rises and falls (Myers 1999)."""
        every = (1 << len(self.text)) - 1
        rises, falls = every, 0
        rows = [(rises, falls)]
        for word in output:
            matches = self._bits[word]
            level = (((matches & rises) + rises) ^ rises) | matches | falls
            above = (falls | ~(level | rises)) << 1 | 1
            below = (level & rises) << 1
            rises, falls = (below | ~(level | above)) & every, level & above & every
            rows.append((rises, falls))
        return rows

    def shifts(self, output: str, trace: str) -> Iterator[Shift]:
        """Moves of a run that is wrong where it stands to a place where it is missing."""
        aligned, missing, wrong = trace_to_alignment(trace.translate(_SWAP_SIDES))
        aligned[-1] = -1
        for start, word in enumerate(output):
            for match in self._places[word]:
                # Past a long deletion, a word's place is far from its match without any move.
                is_near = not self._beam and abs(aligned[match] - start) <= _FARTHEST_SHIFT
                if abs(match - start) > _FARTHEST_SHIFT and not is_near:
                    continue
                is_wrong = is_missing = 0
                for length in self._run_lengths(output, start, match):
                    is_wrong |= wrong[start + length - 1]
                    is_missing |= missing[match + length - 1]
                    if is_wrong and is_missing and not start <= aligned[match] < start + length:
                        places = {aligned[match + step] + 1 for step in range(-1, length)}
                        yield from ((start, length, place) for place in places)

    def _run_lengths(self, output: str, start: int, match: int) -> range:
        most = min(_LONGEST_SHIFT, len(output) - start, len(self.text) - match)
        length = 1
        while length < most and output[start + length] == self.text[match + length]:
            length += 1
        return range(1, length + 1)
