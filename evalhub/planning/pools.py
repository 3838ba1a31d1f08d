"""Past judgments as a population from which a replay buys."""

from abc import ABC, abstractmethod
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from evalhub.planning.allocation import Allocation, Judgments, estimate
from evalhub.stats.codes import Codes, Floats, count


class _RowsByCode:
    """Rows sorted by a code, so that a random row with a given code is quick to draw."""

    def __init__(self, codes: Codes, size: int) -> None:
        self.rows = np.argsort(codes, kind="stable")
        self.counts = np.bincount(codes, minlength=size)
        self.starts = np.cumsum(self.counts) - self.counts

    def draw(self, codes: Codes, rng: Generator) -> Codes:
        return self.rows[self.starts[codes] + rng.integers(self.counts[codes])]


class Pool(ABC):
    rows_per_judgment: int

    def __init__(self, whole: Judgments) -> None:
        self._whole = whole
        self.size = self.cost(whole)

    def cost(self, paid: Judgments) -> int:
        return len(paid.values) // self.rows_per_judgment

    def nothing(self) -> Judgments:
        return self.first(self._whole, 0)

    def first(self, paid: Judgments, judgments: int) -> Judgments:
        rows = slice(judgments * self.rows_per_judgment)
        return replace(
            paid,
            values=paid.values[rows],
            systems=paid.systems[rows],
            items=paid.items[rows],
            raters=paid.raters[rows],
        )

    def _added(self, paid: Judgments, rows: Codes, items: Codes) -> Judgments:
        """An item that is drawn again counts as a new one, as it would in a larger population."""
        return replace(
            paid,
            values=np.append(paid.values, self._whole.values[rows]),
            systems=np.append(paid.systems, self._whole.systems[rows]),
            items=np.append(paid.items, items + count(paid.items)),
            raters=np.append(paid.raters, self._whole.raters[rows]),
        )

    @abstractmethod
    def buy(self, paid: Judgments, wanted: Allocation, judgments: int, rng: Generator) -> Judgments:
        """Add about this many judgments of what is wanted."""

    @abstractmethod
    def buy_unpaired(self, judgments: int, rng: Generator) -> Judgments:
        """As many for each system, each on an item of its own."""

    @abstractmethod
    def plain_scores(self, paid: Judgments) -> Floats:
        """How the baseline scores the systems."""

    @abstractmethod
    def true_scores(self) -> tuple[Floats, Floats]:
        """The whole file as the baseline and as the model score it, on one scale."""


class ScorePool(Pool):
    """An item is drawn, then a recorded score of it for each wanted system that has one."""

    rows_per_judgment = 1

    def __init__(self, whole: Judgments) -> None:
        super().__init__(whole)
        self._items = count(whole.items)
        self._cell_of = whole.items * whole.size + whole.systems
        self._cells = _RowsByCode(self._cell_of, self._items * whole.size)
        self._judged = np.flatnonzero(self._cells.counts)
        self._by_system = _RowsByCode(self._judged % whole.size, whole.size)

    def buy(self, paid: Judgments, wanted: Allocation, judgments: int, rng: Generator) -> Judgments:
        items = rng.integers(self._items, size=-(-judgments // len(wanted.systems)))
        cells = np.add.outer(items * paid.size, wanted.systems)
        recorded = self._cells.counts[cells] > 0
        return self._added(paid, self._cells.draw(cells[recorded], rng), np.nonzero(recorded)[0])

    def buy_unpaired(self, judgments: int, rng: Generator) -> Judgments:
        turns = np.arange(judgments)
        cells = self._judged[self._by_system.draw(turns % self._whole.size, rng)]
        return self._added(self.nothing(), self._cells.draw(cells, rng), turns)

    def plain_scores(self, paid: Judgments) -> Floats:
        return _means(paid.systems, _z_scores(paid), paid.size)

    def true_scores(self) -> tuple[Floats, Floats]:
        whole, weights = self._whole, 1 / self._cells.counts[self._cell_of]
        plain = np.bincount(whole.systems, _z_scores(whole) * weights)
        spread = np.sqrt(np.mean(_within_raters(whole) ** 2)) or 1.0
        return plain / np.bincount(whole.systems, weights), estimate(whole).means / spread


class PairPool(Pool):
    """A recorded comparison of a wanted pair is drawn. The baseline asks about every pair alike."""

    rows_per_judgment = 2

    def __init__(self, first: Codes, second: Codes, outcomes: Floats, size: int) -> None:
        screens = np.repeat(np.arange(len(outcomes)), 2)
        values = np.column_stack([outcomes, 1 - outcomes]).ravel()
        systems = np.column_stack([first, second]).ravel()
        super().__init__(Judgments(values, systems, screens, 0 * screens, size, compared=True))
        self._pairs = _RowsByCode(
            np.minimum(first, second) * size + np.maximum(first, second), size**2
        )
        self._met = np.flatnonzero(self._pairs.counts)

    def buy(self, paid: Judgments, wanted: Allocation, judgments: int, rng: Generator) -> Judgments:
        pairs = np.intersect1d([a * paid.size + b for a, b in wanted.pairs], self._met)
        if not len(pairs):
            # The file never compares them directly, so learn about them through their rivals.
            pairs = self._met[np.isin(np.divmod(self._met, paid.size), wanted.systems).any(axis=0)]
        return self._compare(paid, pairs, judgments, rng)

    def buy_unpaired(self, judgments: int, rng: Generator) -> Judgments:
        return self._compare(self.nothing(), self._met, judgments, rng)

    def _compare(self, paid: Judgments, pairs: Codes, judgments: int, rng: Generator) -> Judgments:
        drawn = self._pairs.draw(np.resize(rng.permutation(pairs), judgments), rng)
        rows = np.add.outer(2 * drawn, [0, 1]).ravel()
        return self._added(paid, rows, np.repeat(np.arange(judgments), 2))

    def plain_scores(self, paid: Judgments) -> Floats:
        return _means(paid.systems, paid.values - 0.5, paid.size)

    def true_scores(self) -> tuple[Floats, Floats]:
        whole = self._whole
        first, second = np.sort(whole.systems.reshape(-1, 2)).T
        weights = np.repeat(1 / self._pairs.counts[first * whole.size + second], 2)
        wins = np.bincount(whole.systems, whole.values * weights)
        # The model's gap is a win rate minus a loss rate, twice the gap between mean win rates.
        return wins / np.bincount(whole.systems, weights), estimate(whole).means / 2


def _means(codes: Codes, values: Floats, size: int = 0) -> Floats:
    return np.bincount(codes, values, size) / np.maximum(np.bincount(codes, minlength=size), 1)


def _within_raters(paid: Judgments) -> Floats:
    return paid.values - _means(paid.raters, paid.values)[paid.raters]


def _z_scores(paid: Judgments) -> Floats:
    """Standardised by each rater's own paid judgments; 0 for a rater who never varied."""
    centred = _within_raters(paid)
    variances = np.bincount(paid.raters, centred**2) / np.maximum(np.bincount(paid.raters) - 1, 1)
    return centred / np.sqrt(np.where(variances > 1e-18, variances, np.inf))[paid.raters]
