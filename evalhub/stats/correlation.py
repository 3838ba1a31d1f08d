"""Correlations with intervals, and tests of which of two correlates more strongly."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

COEFFICIENTS = ("pearson", "spearman", "kendall")
MIN_POINTS = 3
_MIN_CLUSTERS = 8
_ALMOST_ONE = 1 - 1e-12


@dataclass(frozen=True)
class Correlation:
    """A coefficient with its 95% interval. What is undefined is None."""

    value: float | None
    low: float | None = None
    high: float | None = None


def varies(values: np.ndarray) -> bool:
    """Whether values differ by more than rounding."""
    return len(values) > 1 and bool(np.ptp(values) > 1e-12 * np.abs(values).max())


def pearson(x: np.ndarray, y: np.ndarray) -> float:
    """NaN where either side does not vary; so too the other coefficients."""
    if not (varies(x) and varies(y)):
        return np.nan
    x, y = x - x.mean(), y - y.mean()
    return float(np.clip(x @ y / np.sqrt((x @ x) * (y @ y)), -1, 1))


def spearman(x: np.ndarray, y: np.ndarray) -> float:
    return pearson(scipy.stats.rankdata(x), scipy.stats.rankdata(y))


def kendall(x: np.ndarray, y: np.ndarray) -> float:
    """Tau-b."""
    if len(x) < MIN_POINTS:
        return pearson(x, y)
    return float(scipy.stats.kendalltau(x, y, method="asymptotic").statistic)


_FUNCTIONS = {"pearson": pearson, "spearman": spearman, "kendall": kendall}


def correlate(
    x: Any, y: Any, coefficient: str = "pearson", clusters: np.ndarray | None = None
) -> Correlation:
    """A coefficient, with an interval on Fisher's z scale.

    Points of one cluster, such as the outputs for one item, may depend on each other: the variance
    is then a jackknife's over clusters. Without clusters, or with very few, it is Fisher's, or that
    of Bonett and Wright (2000) for the rank coefficients.
    """
    x, y = np.asarray(x, dtype=float), np.asarray(y, dtype=float)
    if len(x) < MIN_POINTS or not (varies(x) and varies(y)):
        return Correlation(None)
    function = _FUNCTIONS[coefficient]
    value = function(x, y)
    if abs(value) > _ALMOST_ONE:
        # Fisher's z is infinite here, and an interval of no width would claim certainty.
        return Correlation(value)
    error, degrees = np.nan, 0
    if clusters is not None:
        error, degrees = _jackknife(lambda kept: _z(function(x[kept], y[kept])), clusters)
    if np.isfinite(error):
        margin = scipy.stats.t.ppf(0.975, degrees) * error
    else:
        spare = len(x) - (4 if coefficient == "kendall" else 3)
        if spare < 1:
            return Correlation(value)
        variance = {"pearson": 1, "spearman": 1 + value**2 / 2, "kendall": 0.437}[coefficient]
        margin = scipy.stats.norm.ppf(0.975) * np.sqrt(variance / spare)
    return Correlation(
        value, float(np.tanh(_z(value) - margin)), float(np.tanh(_z(value) + margin))
    )


def _z(value: float) -> float:
    return np.arctanh(np.clip(value, -_ALMOST_ONE, _ALMOST_ONE))


def _jackknife(statistic: Callable[[np.ndarray], float], clusters: np.ndarray) -> tuple[float, int]:
    """A standard error and its degrees of freedom, leaving out groups of clusters in turn.

    NaN where clusters are too few, or are single points and so call for no correction.
    """
    index = np.unique(clusters, return_inverse=True)[1]
    count = min(index.max() + 1, 40 if len(index) < 20_000 else 20)
    if count < _MIN_CLUSTERS or index.max() + 1 == len(index):
        return np.nan, 0
    groups = np.random.default_rng(0).permutation(index.max() + 1)[index] % count
    replicates = [statistic(groups != group) for group in range(count)]
    return float(np.sqrt((count - 1) * np.var(replicates))), count - 1


def williams_test(first: float, second: float, between: float, n: int) -> float | None:
    """The one-sided p that `first` exceeds `second`, two correlations with the same n scores.

    `between` is the correlation of the two predictors with each other.
    """
    if n <= 3 or not np.isfinite([first, second, between]).all() or abs(between) > _ALMOST_ONE:
        return None
    determinant = max(0.0, 1 - first**2 - second**2 - between**2 + 2 * first * second * between)
    variance = (
        2 * determinant * (n - 1) / (n - 3) + ((first + second) / 2) ** 2 * (1 - between) ** 3
    )
    if not variance:
        return None
    t = (first - second) * np.sqrt((n - 1) * (1 + between) / variance)
    return float(scipy.stats.t.sf(t, n - 3))


def clustered_test(
    first: np.ndarray, second: np.ndarray, target: np.ndarray, clusters: np.ndarray
) -> float | None:
    """Williams' question, without its assumption that points are independent."""

    def lead(kept: np.ndarray) -> float:
        return _z(pearson(first[kept], target[kept])) - _z(pearson(second[kept], target[kept]))

    error, degrees = _jackknife(lead, clusters)
    if not error > 1e-12:
        return None
    return float(scipy.stats.t.sf(lead(np.ones(len(target), dtype=bool)) / error, degrees))


def partial_correlation(x: np.ndarray, y: np.ndarray, given: np.ndarray) -> float:
    """Spearman's coefficient of x and y once `given` is held fixed; NaN where undefined."""
    xy, xz, yz = spearman(x, y), spearman(x, given), spearman(y, given)
    rest = (1 - xz**2) * (1 - yz**2)
    return (xy - xz * yz) / np.sqrt(rest) if rest > 1e-12 else np.nan
