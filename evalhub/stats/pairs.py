"""Comparisons of two outputs at a time: from rankings, their tallies, and agreement on them.

An outcome is 1 where the first wins, 0 where the second does, and .5 for a tie.
"""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalhub.core.i18n import _
from evalhub.errors import InputError
from evalhub.stats.agreement import NO_REPEATS, Estimate, with_interval
from evalhub.stats.codes import (
    Codes,
    Column,
    Floats,
    check_lengths,
    count,
    cross,
    encode,
    group_of,
    numbers,
    tally,
)
from evalhub.stats.rater_pairs import row_pairs


@dataclass(frozen=True)
class Pairs:
    """Comparisons between the things in `names`."""

    names: NDArray[Any]
    first: Codes
    second: Codes
    outcomes: Floats

    @classmethod
    def read(cls, firsts: Column, seconds: Column, outcomes: Column) -> "Pairs":
        check_lengths(firsts, seconds, outcomes)
        results = numbers(outcomes)
        if not np.isin(results, (0, 0.5, 1)).all():
            raise InputError(_("An outcome must be 1 (the first wins), 0.5 (a tie) or 0."))
        if all(getattr(side, "dtype", None) == np.intp for side in (firsts, seconds)):
            # As Python's objects, which names become, numbers take far longer to sort.
            both = encode(np.concatenate([firsts, seconds]))
            return cls(both.names, both.codes[: len(results)], both.codes[len(results) :], results)
        left, right = encode(firsts), encode(seconds)
        both = encode(np.concatenate([left.names, right.names]))
        return cls(both.names, both.codes[left.codes], both.codes[left.size + right.codes], results)

    def table(self, outcome: float) -> Floats:
        """How often the row's system had this outcome against the column's."""
        size = len(self.names)
        cells = self.first * size + self.second
        as_first, as_second = (
            np.bincount(cells, self.outcomes == wanted, size**2).reshape(size, size)
            for wanted in (outcome, 1 - outcome)
        )
        return (as_first + as_second.T) * (1 - np.eye(size))

    def played(self) -> Floats:
        return self.table(1) + self.table(0.5) + self.table(0)

    def seen_by_fewer(self, groups: Codes) -> Floats:
        """For each two systems, the number of groups that judged the less judged of them."""
        systems = np.concatenate([self.first, self.second])
        seen = tally(np.tile(groups, 2), systems, width=len(self.names)).sign().sum(axis=0)
        return np.minimum.outer(seen, seen).astype(float)


@dataclass(frozen=True)
class HeadToHead:
    """How `a` fared against `b`."""

    a: Any
    b: Any
    wins: int
    ties: int
    losses: int


def expand_rankings(tasks: Column, ranks: Column) -> tuple[Codes, Codes, Floats]:
    """Every two rows of one task: the index of each, and the outcome. The lower rank wins."""
    check_lengths(tasks, ranks)
    places, rows = numbers(ranks), np.arange(len(ranks))
    batches = [(rows[:0], rows[:0]), *row_pairs(encode(tasks).codes, rows)]
    first, second = (np.concatenate(side) for side in zip(*batches, strict=True))
    return first, second, (np.sign(places[second] - places[first]) + 1) / 2


def head_to_head(firsts: Column, seconds: Column, outcomes: Column) -> list[HeadToHead]:
    """Wins, ties and losses of each two systems that met, in the order of their names."""
    pairs = Pairs.read(firsts, seconds, outcomes)
    wins, ties, names = pairs.table(1), pairs.table(0.5), pairs.names
    return [
        HeadToHead(names[a], names[b], int(wins[a, b]), int(ties[a, b]), int(wins[b, a]))
        for a, b in combinations(range(len(names)), 2)
        if wins[a, b] + ties[a, b] + wins[b, a]
    ]


def expected_wins(firsts: Column, seconds: Column, outcomes: Column) -> dict[Any, float | None]:
    """Each system's mean, over opponents, of wins / (wins + losses); None if it only tied."""
    pairs = Pairs.read(firsts, seconds, outcomes)
    wins = pairs.table(1)
    return {
        name: float((won[decided > 0] / decided[decided > 0]).mean()) if decided.any() else None
        for name, won, decided in zip(pairs.names, wins, wins + wins.T, strict=True)
    }


def ranking_kappa(
    items: Column,
    raters: Column,
    firsts: Column,
    seconds: Column,
    outcomes: Column,
    *,
    within: bool = False,
    wmt: bool = False,
) -> Estimate:
    """κ on better, tied and worse, between raters or, with `within`, between a rater's repeats.

    `firsts` and `seconds` name outputs, so that one shared by several systems counts once. With
    `wmt`, as in WMT's script, (A, B) is another pair than (B, A), and a rater's own repeats also
    count between raters.
    """
    check_lengths(items, raters, outcomes)
    pairs, item, rater = Pairs.read(firsts, seconds, outcomes), encode(items), encode(raters).codes
    first, second, labels = pairs.first, pairs.second, (2 * pairs.outcomes).astype(np.intp)
    if not wmt:
        labels = np.where(first > second, 2 - labels, labels)
        first, second = np.minimum(first, second), np.maximum(first, second)
    questions = cross(item.codes, first, second)
    repeats = cross(questions, rater)

    def matches(groups: Codes) -> Floats:
        """For each item: its pairs of judgments within a group, and those of them that agree."""
        return np.array(
            [
                np.bincount(item.codes, np.bincount(codes)[codes] - 1, item.size) / 2
                for codes in (groups, cross(groups, labels))
            ]
        )

    counted: np.ndarray = np.ones(len(labels))
    if within:
        sittings = cross(item.codes, rater)
        repeated = np.bincount(
            group_of(repeats, sittings), np.bincount(repeats) > 1, count(sittings)
        )
        compared, counted = matches(repeats), 1.0 * (repeated[sittings] > 0)
    else:
        compared = matches(questions) - (0 if wmt else matches(repeats))
    n = int(np.count_nonzero(compared[0]))
    if not n:
        reason = _(NO_REPEATS) if within else _("No two raters compared the same outputs.")
        return Estimate(None, reason=reason)
    tied = [np.bincount(item.codes, counted * rows, item.size) for rows in (1, labels == 1)]
    by_item = np.vstack([compared, tied])
    totals = by_item.sum(axis=1, keepdims=True)
    (value,), (differing,) = _kappa(totals)
    if np.isnan(value):
        return Estimate(None, n=n, reason=_("Every comparison is a tie."))
    without_each = _kappa(totals - by_item[:, by_item[2] > 0])[0]
    return with_interval(value, (len(without_each) - 1) * without_each.var(), n, differing)


def _kappa(counts: Floats) -> tuple[Floats, Floats]:
    comparable, agreeing, total, ties = counts
    with np.errstate(divide="ignore", invalid="ignore"):
        share = ties / total
        differing = 1 - share**2 - (1 - share) ** 2 / 2
        return 1 - (1 - agreeing / comparable) / differing, differing
