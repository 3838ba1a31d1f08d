"""How often a metric orders outputs and systems as people do. Higher is better on both sides."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from evalhub.stats.correlation import Correlation, pearson

_PERMUTATIONS = 1000
_SPLITS = 20
_MIN_PAIRS_BEYOND_GAP = 30
# Means of the same ratings, added in another order, must tie.
_DECIMALS = 10


class ItemPairs:
    """Every two outputs of one item, with the metric's and the people's difference."""

    def __init__(self, metric: np.ndarray, human: np.ndarray, items: np.ndarray) -> None:
        order = np.argsort(items, kind="stable")
        self._metric, self._human = metric[order], human[order]
        self._items = np.unique(items[order], return_inverse=True)[1]
        rows = np.arange(len(order))
        later = np.searchsorted(self._items, self._items, side="right") - rows - 1
        first = np.repeat(rows, later)
        second = first + 1 + np.arange(len(first)) - np.repeat(np.cumsum(later) - later, later)
        self._first, self._second = first, second
        self.item = self._items[first]
        self.metric_gap = np.round(self._gaps(self._metric), _DECIMALS)
        self.human_gap = np.round(self._gaps(self._human), _DECIMALS)
        self.agrees = self.metric_gap * self.human_gap > 0

    def _gaps(self, values: np.ndarray) -> np.ndarray:
        return values[self._first] - values[self._second]

    def correlation(self, coefficient: str) -> tuple[Correlation, int]:
        """The mean of each item's own coefficient, and the number of items that have one."""
        # All three coefficients are cosines between differences: of values, ranks or signs.
        x, y = self.metric_gap, self.human_gap
        if coefficient == "kendall":
            x, y = np.sign(x), np.sign(y)
        elif coefficient == "spearman":
            x, y = (
                self._gaps(pd.Series(side).round(_DECIMALS).groupby(self._items).rank().to_numpy())
                for side in (self._metric, self._human)
            )
        norms = np.sqrt(np.bincount(self.item, x * x) * np.bincount(self.item, y * y))
        values = np.bincount(self.item, x * y)[norms > 0] / norms[norms > 0]
        if not len(values):
            return Correlation(None), 0
        mean = float(np.clip(values.mean(), -1, 1))
        if np.ptp(values) < 1e-9:
            return Correlation(mean), len(values)
        margin = scipy.stats.t.ppf(0.975, len(values) - 1) * scipy.stats.sem(values)
        return Correlation(mean, max(-1.0, mean - margin), min(1.0, mean + margin)), len(values)

    def tie_calibrated_accuracy(self) -> tuple[float, float, float]:
        """The accuracy, its ε, and the accuracy of calling everything a tie (Deutsch et al. 2023).

        Metric gaps up to ε count as ties. Items weigh alike. There must be at least one pair.
        """
        sizes = np.bincount(self.item)
        weights = 1 / sizes[self.item] / np.count_nonzero(sizes)
        tied = self.human_gap == 0
        gaps, index = np.unique(np.append(np.abs(self.metric_gap), 0.0), return_inverse=True)
        changes = np.bincount(index[:-1], weights * (tied.astype(float) - self.agrees))
        accuracies = weights @ self.agrees + np.cumsum(changes)
        best = np.argmax(np.round(accuracies, _DECIMALS))
        return float(accuracies[best]), float(gaps[best]), float(weights @ tied)

    def gap_noticed(self, share: float) -> float | None:
        """The least metric gap at which people prefer the same output this often.

        It is read off a monotone fit; a tie among people is a gap unnoticed.
        """
        differs = self.metric_gap != 0
        gaps, index, counts = np.unique(
            np.abs(self.metric_gap[differs]), return_inverse=True, return_counts=True
        )
        if not len(gaps):
            return None
        rates = np.bincount(index, self.agrees[differs]) / counts
        reached = scipy.optimize.isotonic_regression(rates, weights=counts).x >= share
        # The fit always ends on a few lucky pairs.
        enough = counts[reached].sum() >= _MIN_PAIRS_BEYOND_GAP
        return float(gaps[reached][0]) if enough else None


def pairwise_accuracy(metric: np.ndarray, human: np.ndarray) -> float:
    """The share of system pairs that both order alike (Kocmi et al. 2021)."""
    first, second = np.triu_indices(len(metric), 1)
    ours, theirs = (np.sign(np.round(x[first] - x[second], _DECIMALS)) for x in (metric, human))
    return float(np.mean(ours == theirs))


def soft_pairwise_accuracy(metric: np.ndarray, human: np.ndarray, seed: int = 1) -> float:
    """One less the mean gap between the two sides' p-values (Thompson et al. 2024).

    Both are items × systems, NaN where missing. Each pair is tested on the items that it shares,
    by a one-sided paired permutation test. NaN if no two systems share an item.
    """
    shape = (_PERMUTATIONS, len(metric))
    swapped = np.random.default_rng(seed).integers(2, size=shape, dtype=np.int8).astype(np.float32)
    distances: list[float] = []
    for system in range(metric.shape[1] - 1):
        gaps = [side[:, [system]] - side[:, system + 1 :] for side in (metric, human)]
        shared = ~np.isnan(gaps[0] + gaps[1])
        ours, theirs = (_p_values(swapped, np.where(shared, gap, 0)) for gap in gaps)
        distances.extend(np.abs(ours - theirs)[shared.any(axis=0)])
    return 1 - float(np.mean(distances)) if distances else np.nan


def _p_values(swapped: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    """Mid-p values, so that a pair counts the same whichever system is named first."""
    # Swapping some items lowers the mean difference by as much as those items add to it.
    lowered = swapped @ gaps.astype(np.float32)
    is_level = np.abs(lowered) <= 1e-6 * np.abs(gaps).max(axis=0)
    return np.where(is_level, 0.5, lowered < 0).mean(axis=0)


@dataclass(frozen=True)
class Ceiling:
    split_half: float
    """Pearson's r between the means of two halves of each output's raters."""
    reachable: float
    """What a perfect metric would reach against the means of all raters."""
    outputs: int


def human_ceiling(outputs: np.ndarray, values: np.ndarray, seed: int = 1) -> Ceiling | None:
    """From one value for each output and rater. None unless some outputs have several raters."""
    _ids, index, sizes = np.unique(outputs, return_inverse=True, return_counts=True)
    several = sizes > 1
    if several.sum() < 3:
        return None
    rng = np.random.default_rng(seed)
    halves = sizes // 2
    starts = np.cumsum(sizes) - sizes
    totals = np.bincount(index, values)
    coefficients = []
    for _split in range(_SPLITS):
        order = np.argsort(index + rng.random(len(index)))
        owner = index[order]
        is_first = np.arange(len(order)) - starts[owner] < halves[owner]
        first = np.bincount(owner, values[order] * is_first)[several]
        second = totals[several] - first
        coefficients.append(pearson(first / halves[several], second / (sizes - halves)[several]))
    if np.isnan(coefficients).all():
        return None
    # Spearman-Brown would assume halves of one size, and no output with a single rater.
    means = totals / sizes
    noise = ((values - means[index]) ** 2).sum() / (sizes - 1).sum()
    reliability = 1 - noise * np.mean(1 / sizes) / max(means.var(ddof=1), 1e-300)
    return Ceiling(
        float(np.nanmean(coefficients)), float(np.sqrt(max(0.0, reliability))), int(several.sum())
    )
