"""A ranking of systems: tests between them, clusters and rank ranges."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from evalhub.stats.codes import Codes, Column, Floats

SIGNIFICANCE = 0.05
Clusters = tuple[tuple[Any, ...], ...]


@dataclass(frozen=True)
class SystemScore:
    """One system's estimate with its 95% interval. `reason` explains any figure that is None."""

    name: Any
    score: float
    low: float | None
    high: float | None
    n: int
    cluster: int
    rank_range: tuple[int, int]
    raw: float | None = None
    """The mean on the raters' scale, where `score` is on another."""
    standard_error: float | None = None
    df: float | None = None
    reason: str = ""


@dataclass(frozen=True)
class TheseRaters:
    """The test of a difference if the same raters judged other items."""

    low: float | None = None
    high: float | None = None
    p: float | None = None
    p_adjusted: float | None = None
    significant: bool = False
    standard_error: float | None = None
    df: float | None = None
    null_standard_error: float | None = None


@dataclass(frozen=True)
class Comparison:
    """`a` minus `b`, where `a` is ranked higher, tested for other raters and other items.

    `reason` explains any figure that is None.
    """

    a: Any
    b: Any
    difference: float | None
    low: float | None = None
    high: float | None = None
    p: float | None = None
    p_adjusted: float | None = None
    significant: bool = False
    standard_error: float | None = None
    df: float | None = None
    effect_size: float | None = None
    reason: str = ""
    null_standard_error: float | None = None
    """What the test divides by. A log-strength's error is another if the systems are equal."""
    these_raters: TheseRaters = TheseRaters()

    def for_these_raters(self) -> "Comparison":
        """The same difference, with the narrower question's test in place of its own."""
        return replace(self, **vars(self.these_raters))

    def with_these_raters(self, tested: "Comparison") -> "Comparison":
        """The inverse of `for_these_raters`."""
        test = {each.name: getattr(tested, each.name) for each in fields(TheseRaters)}
        return replace(self, these_raters=TheseRaters(**test))


@dataclass(frozen=True)
class RaterChange:
    """The clusters without one rater. They are approximate unless `refitted`."""

    rater: Any
    clusters: Clusters
    best: Any
    refitted: bool


@dataclass(frozen=True)
class Stability:
    """Which of the `raters`, left out one at a time, change the `clusters`."""

    raters: int
    refitted: int
    clusters: Clusters
    changes: tuple[RaterChange, ...]


@dataclass(frozen=True)
class Ranking:
    """Systems, best first, and every pair of them."""

    method: str
    systems: tuple[SystemScore, ...] = ()
    comparisons: tuple[Comparison, ...] = ()
    warnings: tuple[str, ...] = ()
    variances: Mapping[str, float] = field(default_factory=dict)
    stability: Stability | None = None

    @property
    def clusters(self) -> Clusters:
        """The names in each cluster, best cluster first."""
        return named_clusters([s.name for s in self.systems], [s.cluster for s in self.systems])


@dataclass(frozen=True)
class Errors:
    """Sampling variances and their degrees of freedom, as square matrices over the systems.

    The diagonal is about each score, the rest about differences. `reasons` holds the entries
    that the design cannot support, by their two indices in rising order.
    """

    variance: Floats
    df: Floats
    reasons: Mapping[tuple[int, int], str] = field(default_factory=dict)
    at_estimate: Floats | None = None
    """Where a variance depends on the truth: `variance` is then that between equal systems."""
    these_raters: "Errors | None" = None
    """The errors with the raters held fixed."""


def difference_variances(covariance: Floats) -> Floats:
    """Turn the scores' covariance matrix into the layout of `Errors.variance`."""
    own = covariance.diagonal()
    return np.maximum(np.add.outer(own, own) - 2 * covariance, 0) + np.diag(own)


def errors_of(ranking: Ranking) -> Errors:
    """The errors that a ranking was built from, in the order of its systems."""
    place = {system.name: index for index, system in enumerate(ranking.systems)}

    def laid_out(comparisons: Iterable[Comparison]) -> Errors:
        variance, at_estimate = np.zeros((2, len(place), len(place)))
        df, reasons = np.ones_like(variance), {}
        figures: list[tuple[Any, Any, Any]] = [(s.name, s.name, s) for s in ranking.systems]
        for first, second, figure in figures + [(p.a, p.b, p) for p in comparisons]:
            a, b = place[first], place[second]
            if figure.standard_error is None:
                reasons[a, b] = figure.reason
                continue
            at_null = getattr(figure, "null_standard_error", None) or figure.standard_error
            variance[a, b] = variance[b, a] = at_null**2
            at_estimate[a, b] = at_estimate[b, a] = figure.standard_error**2
            df[a, b] = df[b, a] = figure.df
        return Errors(variance, df, reasons, at_estimate)

    fixed = laid_out(pair.for_these_raters() for pair in ranking.comparisons)
    return replace(laid_out(ranking.comparisons), these_raters=fixed)


def holm(p_values: Column) -> Floats:
    """Holm's step-down adjustment, which bounds the chance of any false difference."""
    p = np.asarray(p_values, dtype=float)
    order = np.argsort(p, kind="stable")
    adjusted = np.empty_like(p)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1.0)


def cluster_numbers(beats: NDArray[np.bool_]) -> list[int]:
    """Clusters of systems sorted best first, cut where every one above beats every one below."""
    cuts = [bool(beats[:place, place:].all()) for place in range(len(beats))]
    return np.cumsum(cuts).tolist()


def rank_ranges(beats: NDArray[np.bool_]) -> list[tuple[int, int]]:
    """From losses + 1 to systems - wins."""
    return [
        (int(losses) + 1, len(beats) - int(wins))
        for losses, wins in zip(beats.sum(axis=0), beats.sum(axis=1), strict=True)
    ]


def interval_of(
    difference: float, error: float, null_error: float, critical: float
) -> tuple[float, float]:
    """The interval that holds 0 exactly when `difference / null_error` is within `critical`.

    Toward 0, the error is taken to pass evenly from that at the estimate to that at 0.
    """
    inward, outward = critical * null_error, critical * error
    if inward < abs(difference):
        inward = outward / (1 - (inward - outward) / abs(difference))
    down, up = (inward, outward) if difference > 0 else (outward, inward)
    return float(difference - down), float(difference + up)


def best_first(scores: Floats, higher_is_better: bool = True) -> Codes:
    """The order of the systems. Scores equal but for rounding keep the order of their names."""
    scale = np.abs(scores).max(axis=-1, keepdims=True, initial=1e-300)
    return np.argsort(np.round(scores / scale, 9) * (-1 if higher_is_better else 1), kind="stable")


def build_ranking(
    method: str,
    names: Sequence[Any] | NDArray[Any],
    scores: Floats,
    counts: Codes,
    errors: Errors,
    *,
    higher_is_better: bool = True,
    bounds: tuple[float | None, float | None] | None = None,
    spread: float | None = None,
) -> Ranking:
    """Rank estimates by t tests with Holm's adjustment. Effect sizes are in units of `spread`."""
    order = best_first(scores, higher_is_better)
    beats = _beats(_tests(scores, errors)[1], order)
    margins = special.stdtrit(errors.df, 1 - SIGNIFICANCE / 2) * np.sqrt(errors.variance)

    def bounded(value: float) -> float:
        return float(np.clip(value, *(bounds or (None, None))))

    def systems() -> Iterator[SystemScore]:
        for i, cluster, ranks in zip(
            order, cluster_numbers(beats), rank_ranges(beats), strict=True
        ):
            reason = errors.reasons.get((i, i), "")
            yield SystemScore(
                name=names[i],
                score=bounded(scores[i]),
                low=None if reason else bounded(scores[i] - margins[i, i]),
                high=None if reason else bounded(scores[i] + margins[i, i]),
                n=int(counts[i]),
                cluster=cluster,
                rank_range=ranks,
                standard_error=None if reason else float(np.sqrt(errors.variance[i, i])),
                df=None if reason else float(errors.df[i, i]),
                reason=reason,
            )

    lowest, highest = bounds or (None, None)
    span = np.inf if lowest is None or highest is None else highest - lowest
    comparisons = _comparisons(names, scores, errors, order, spread, span)
    if errors.these_raters:
        narrower = _comparisons(names, scores, errors.these_raters, order, spread, span)
        comparisons = tuple(map(Comparison.with_these_raters, comparisons, narrower))
    return Ranking(method, tuple(systems()), comparisons)


def _comparisons(
    names: Sequence[Any] | NDArray[Any],
    scores: Floats,
    errors: Errors,
    order: Codes,
    spread: float | None,
    span: float,
) -> tuple[Comparison, ...]:
    p, adjusted = _tests(scores, errors)
    critical, at_null = special.stdtrit(errors.df, 1 - SIGNIFICANCE / 2), np.sqrt(errors.variance)
    at_estimate = at_null if errors.at_estimate is None else np.sqrt(errors.at_estimate)

    def compare(a: int, b: int) -> Comparison:
        difference = float(scores[a] - scores[b])
        if reason := errors.reasons.get((min(a, b), max(a, b))):
            return Comparison(names[a], names[b], difference, reason=reason)
        low, high = interval_of(difference, at_estimate[a, b], at_null[a, b], critical[a, b])
        widest = float(max(span, abs(difference)))
        return Comparison(
            a=names[a],
            b=names[b],
            difference=difference,
            low=max(low, -widest),
            high=min(high, widest),
            p=float(p[a, b]),
            p_adjusted=float(adjusted[a, b]),
            significant=bool(adjusted[a, b] < SIGNIFICANCE),
            standard_error=float(at_estimate[a, b]),
            df=float(errors.df[a, b]),
            effect_size=difference / spread if spread else None,
            null_standard_error=float(at_null[a, b]),
        )

    return tuple(compare(a, b) for a, b in combinations(order, 2))


def places_of(
    names: Sequence[Any], comparisons: Iterable[Comparison]
) -> list[tuple[int, tuple[int, int]]]:
    """The cluster and the rank range that these tests give each of the systems, best first."""
    place = {name: index for index, name in enumerate(names)}
    beats = np.zeros((len(place), len(place)), dtype=bool)
    for pair in comparisons:
        beats[place[pair.a], place[pair.b]] = pair.significant
    return list(zip(cluster_numbers(beats), rank_ranges(beats), strict=True))


def clusters_of(
    names: NDArray[Any], scores: Floats, errors: Errors, higher_is_better: bool
) -> Clusters:
    """The clusters that `build_ranking` would give, without the rest."""
    order = best_first(scores, higher_is_better)
    beats = _beats(_tests(scores, errors)[1], order)
    return named_clusters(names[order], cluster_numbers(beats))


def same_clusters(first: Clusters, second: Clusters) -> bool:
    return list(map(set, first)) == list(map(set, second))


def named_clusters(names: Iterable[Any], numbers: Sequence[int]) -> Clusters:
    clusters: dict[int, list[Any]] = {}
    for name, number in zip(names, numbers, strict=True):
        clusters.setdefault(number, []).append(name)
    return tuple(map(tuple, clusters.values()))


def pairs_with_a_test(errors: Errors) -> tuple[Codes, Codes]:
    tested = np.triu(errors.variance > 0, k=1)
    for pair in errors.reasons:
        tested[pair] = False
    a, b = np.nonzero(tested)
    return a, b


def _tests(scores: Floats, errors: Errors) -> tuple[Floats, Floats]:
    """Two-sided p-values, plain and adjusted; 1 for pairs that cannot be tested."""
    a, b = pairs_with_a_test(errors)
    t = np.abs(scores[a] - scores[b]) / np.sqrt(errors.variance[a, b])
    p, adjusted = np.ones((2, *errors.variance.shape))
    p[a, b] = p[b, a] = 2 * special.stdtr(errors.df[a, b], -t)
    adjusted[a, b] = adjusted[b, a] = holm(p[a, b])
    return p, adjusted


def _beats(adjusted: Floats, order: Codes) -> NDArray[np.bool_]:
    return np.triu(adjusted[np.ix_(order, order)] < SIGNIFICANCE, k=1)
