"""Whose absence changes the clusters, where each rater moves the scores by a known shift.

A crowd has many thousands of raters, and most move next to nothing. Bounds on a whole group's
tests show at once that none of them changes anything, or else leave few tests to work out.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from evalhub.stats.codes import Codes, Floats
from evalhub.stats.ranking import (
    SIGNIFICANCE,
    Clusters,
    Errors,
    best_first,
    holm,
    named_clusters,
    pairs_with_a_test,
)

Flags = NDArray[np.bool_]
_MOST_CELLS_AT_ONCE = 4_000_000
# Bounds are widened by this share, so that rounding cannot put a rater outside them.
_SLACK = 1e-9


@dataclass(frozen=True)
class Absences:
    """`shifts` and `shares` have a row for each rater, and a column for each system."""

    names: NDArray[Any]
    scores: Floats
    errors: Errors
    shifts: Floats
    """How far each score moves without the rater."""
    shares: Floats
    """The rater's share in each score, by which its variance grows."""
    higher_is_better: bool = True

    def changes(self, raters: Codes, clusters: Clusters) -> Iterator[tuple[int, Clusters]]:
        """Those without whom the clusters are others, in the order given, which should be one of
        influence, and the clusters without each.
        """
        number = {name: k for k, cluster in enumerate(clusters, 1) for name in cluster}
        return self._changes(raters, np.array([number[name] for name in self.names]))

    @cached_property
    def _pairs(self) -> tuple[Codes, Codes]:
        return pairs_with_a_test(self.errors)

    def _changes(self, raters: Codes, usual: Codes) -> Iterator[tuple[int, Clusters]]:
        if not len(raters):
            return
        surely, possibly = self._bounds(raters)
        if self._settles(surely, possibly, usual):
            return
        if len(raters) > max(_MOST_CELLS_AT_ONCE // len(usual) ** 2, 1):
            for half in np.array_split(raters, 2):
                yield from self._changes(half, usual)
            return
        scores = self.scores + self.shifts[raters]
        order = best_first(scores, self.higher_is_better)
        numbers = self._cluster_numbers(self._significant(raters, surely, possibly), order)
        for row in np.flatnonzero((numbers != usual[order]).any(axis=1)):
            yield int(raters[row]), named_clusters(self.names[order[row]], numbers[row].tolist())

    def _p(self, gaps: Floats, shares: Floats, pairs: Flags | slice = slice(None)) -> Floats:
        a, b = (side[pairs] for side in self._pairs)
        variance = self.errors.variance[a, b] / (1 - (shares[..., a] + shares[..., b]) / 2)
        return 2 * special.stdtr(self.errors.df[a, b], -gaps / np.sqrt(variance))

    def _bounds(self, raters: Codes) -> tuple[Flags, Flags]:
        """The pairs that are significant, the same way round, whichever of these raters is left
        out; and those that may be. Holm's adjustment never falls when a p-value rises.
        """
        (a, b), shifts, shares = self._pairs, self.shifts[raters], self.shares[raters]
        low, high = shifts.min(axis=0), shifts.max(axis=0)
        gaps = self.scores[a] - self.scores[b]
        down, up = gaps + low[a] - high[b], gaps + high[a] - low[b]
        least = np.maximum(np.where(gaps > 0, down, -up), 0) * (1 - _SLACK)
        most = np.maximum(up, -down) * (1 + _SLACK)
        return (
            holm(self._p(least, shares.max(axis=0))) < SIGNIFICANCE,
            holm(self._p(most, shares.min(axis=0))) < SIGNIFICANCE,
        )

    def _settles(self, surely: Flags, possibly: Flags, usual: Codes) -> bool:
        """Whether the clusters surely stay apart, and pairs that cannot differ hold each one."""
        joined = np.equal.outer(usual, usual)
        if not (joined | self._as_tables(surely)).all():
            return False
        linked = ~self._as_tables(possibly)
        reached: Any = np.zeros(len(usual), dtype=bool)
        reached[np.unique(usual, return_index=True)[1]] = True
        while ((further := linked[reached].any(axis=0)) != reached).any():
            reached = further
        return bool(reached.all())

    def _significant(self, raters: Codes, surely: Flags, possibly: Flags) -> Flags:
        """Holm's steps, taken up after the pairs that are sure to pass them."""
        is_open, scores = possibly & ~surely, self.scores + self.shifts[raters]
        a, b = (side[is_open] for side in self._pairs)
        p = self._p(np.abs(scores[:, a] - scores[:, b]), self.shares[raters], is_open)
        left = len(surely) - surely.sum() - np.arange(len(a))
        ascending = np.sort(p, axis=1)
        passed = np.logical_and.accumulate(ascending * left < SIGNIFICANCE, axis=1)
        significant = np.tile(surely, (len(raters), 1))
        significant[:, is_open] = p <= ascending.max(1, keepdims=True, initial=-1, where=passed)
        return significant

    def _as_tables(self, flags: Flags) -> Flags:
        (a, b), size = self._pairs, len(self.names)
        tables = np.zeros((*flags.shape[:-1], size, size), dtype=bool)
        tables[..., a, b] = tables[..., b, a] = flags
        return tables

    def _cluster_numbers(self, significant: Flags, order: Codes) -> Codes:
        """By place. A cluster ends where no system so far is level with one further down."""
        places = np.argsort(order, axis=1).astype(np.int16)
        lowest = (~self._as_tables(significant) * places[:, None, :]).max(axis=2)
        reach = np.maximum.accumulate(np.take_along_axis(lowest, order, axis=1), axis=1)
        ends = reach == np.arange(order.shape[1])
        return 1 + np.cumsum(ends, axis=1) - ends
