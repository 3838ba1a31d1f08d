"""Score tests that two systems are equally strong.

A difference in log-strength over its standard error falls as a lead nears 100%, because the error
grows faster than the estimate. So the model is refitted with the two systems held equal, and the
test counts the wins beyond what that fit expects. With two systems this tests the win rate.
"""

from dataclasses import dataclass

import numpy as np

from evalhub.stats.codes import Codes, Floats, count, cross, tally
from evalhub.stats.few_raters import rater_freedom
from evalhub.stats.pair_model import chances, curvature, fit_strengths
from evalhub.stats.pairs import Pairs

# A share of a win for each side, which keeps an unbeaten system's strength finite.
_TRACE = 1e-4
# The most that rounding leaves as the share of a rater whose comparisons say nothing of a pair.
_ROUNDING = 1e-14
# A fit closes a gap a little at each step, so for a wider one it does better to start afresh.
_WIDEST_GAP_TO_CLOSE = 20


@dataclass(frozen=True)
class Lead:
    """How far one system is ahead of another, and the variances of that if they are equal."""

    value: float
    over_items: float
    over_both: float
    between_raters: float
    noise: float
    rater_freedom: float


class _Groups:
    """Sums over each rater's, item's or screen's comparisons, of a figure for each kind of them.

    Groups that hold one comparison of the same kind are alike, so they stand once, with a count.
    """

    def __init__(self, groups: Codes, kinds: Codes) -> None:
        is_alone = np.bincount(groups)[groups] == 1
        alone, times = np.unique(kinds[is_alone], return_counts=True)
        larger = cross(groups[~is_alone])
        self.table = tally(
            np.append(larger, count(larger) + np.arange(len(alone))),
            np.append(kinds[~is_alone], alone),
            width=count(kinds),
        )
        self.times = np.append(np.ones(count(larger)), times).astype(np.float64)

    def sums(self, by_kind: Floats) -> Floats:
        return self.table @ by_kind

    def squares(self, sums: Floats) -> float:
        return float((self.times * sums) @ sums)


class EqualStrengths:
    def __init__(
        self, pairs: Pairs, items: Codes, raters: Codes, strengths: Floats, centring: Floats
    ) -> None:
        self.strengths, self.centring = strengths, centring
        self.played, ties = pairs.played(), pairs.table(0.5)
        self.points = pairs.table(1) + ties / 2 + _TRACE * (self.played > 0)
        self.decided = self.played * (1 - ties / (self.played + 1))
        # A kind of comparison is two systems and an outcome, whichever of the two was named first.
        low, high = np.minimum(pairs.first, pairs.second), np.maximum(pairs.first, pairs.second)
        halves = 2 * np.where(pairs.first == low, pairs.outcomes, 1 - pairs.outcomes)
        keys, kinds, self.counts = np.unique(
            (low * len(strengths) + high) * 3 + halves.astype(np.intp),
            return_inverse=True,
            return_counts=True,
        )
        self.cells, self.outcomes = keys // 3, keys % 3 / 2
        self.items, self.raters = _Groups(items, kinds), _Groups(raters, kinds)
        screens = cross(raters, items)
        self.screens = self.items if count(screens) == count(items) else _Groups(screens, kinds)

    def surplus(self, a: int, b: int, item_count: int) -> Lead:
        """`item_count` is the number of items on which the less judged of the two was seen."""
        items, raters, screens = self.items, self.raters, self.screens
        expected, contrast = chances(self._held_equal(a, b)), np.zeros(len(self.strengths))
        contrast[[a, b]] = 1, -1
        lever = np.linalg.solve(curvature(self.played, expected) + self.centring, contrast)
        weights = np.subtract.outer(lever, lever)
        information = weights**2 * expected * (1 - expected)
        # A few like outcomes show no spread, so allow at least that of independent comparisons.
        independent = float(np.vdot(information, self.decided) / 2)
        gains = weights.take(self.cells) * (self.outcomes - expected.take(self.cells))
        shares, total = information.take(self.cells), float(gains @ self.counts)
        shares /= shares @ self.counts

        leads = items.sums(gains) * np.sign(total)
        t = _t_over_items(leads, items.times, independent, item_count)
        over_items = (total / t) ** 2 if t else independent
        noise = max(screens.squares(screens.sums(gains)), independent)

        beyond, own = gains - shares * total, raters.sums(shares)
        without_each = raters.sums(beyond) / np.maximum(1 - own, 1e-6)
        involved = float(raters.times @ (own > _ROUNDING))
        jackknife = raters.squares(without_each) * (1 - 1 / involved)
        between_raters = max(jackknife, noise)
        common = 0.0
        if screens is not items:
            common = items.squares(items.sums(beyond)) - screens.squares(screens.sums(beyond))
            common *= item_count / (item_count - 1)
        over_both = max(between_raters + max(common, 0), over_items)
        freedom = float(rater_freedom(own, raters.times))
        return Lead(total, over_items, over_both, between_raters, noise, freedom)

    def _held_equal(self, a: int, b: int) -> Floats:
        """The likeliest strengths if `b` is `a` under another name."""
        merged, anchor, start = self.points.copy(), self.centring.copy(), self.strengths.copy()
        merged[a] += merged[b]
        merged[:, a] += merged[:, b]
        merged[b] = merged[:, b] = merged[a, a] = 0
        anchor[b, b] += 1
        if abs(start[a] - start[b]) > _WIDEST_GAP_TO_CLOSE:
            start[:] = 0
        start[a] = start[[a, b]].mean()
        strengths = fit_strengths(merged, anchor, start)
        strengths[b] = strengths[a]
        return strengths


def _t_over_items(leads: Floats, times: Floats, independent: float, items: int) -> float:
    """Student's t of the items' leads, made so that no larger lead on an item can lower it.

    It is at most what independent comparisons would give, and at most what it would be if one
    more item went the other way: raters who agree on five items have still seen only five.
    """
    z = _best_trimmed_z(leads, times, independent)
    student = z * np.sqrt((items - 1) / (items - z**2)) if z**2 < items else np.inf
    return float(max(min(student, leads @ times / np.sqrt(independent), items / 2), 0))


def _best_trimmed_z(leads: Floats, times: Floats, least_squares: float) -> float:
    """The largest sum over root sum of squares that cutting the top leads to one level gives.

    One lead far above the rest adds more to the spread than to the sum. Near the threshold of
    significance there is seldom one to cut.
    """
    total, losses = times @ leads, np.minimum(leads, 0)
    # Cutting below this level never pays, so the leads under it need no sorting.
    floor = min(times @ losses**2 / total, leads.max()) if total > 0 else leads.min()
    is_high = leads >= floor
    rest = times * leads * ~is_high
    first_sum, first_squares = rest.sum(), rest @ leads
    order = np.flatnonzero(is_high)[np.argsort(leads[is_high])]
    leads, times = leads[order], times[order]
    below, sums, squares = (
        start + np.cumsum(each) - each
        for start, each in (
            (0, times),
            (first_sum, times * leads),
            (first_squares, times * leads**2),
        )
    )
    cut = times.sum() - below
    best = np.divide(squares, sums, out=np.full(len(leads), np.inf), where=sums > 0)
    enough = np.sqrt(np.maximum(least_squares - squares, 0) / cut)
    level = np.clip(np.maximum(best, enough), np.append(floor, leads[:-1]), leads)
    spread = np.sqrt(np.maximum(squares + cut * level**2, least_squares))
    return float(((sums + cut * level) / spread).max())
