"""Tests and intervals that stay valid however often one looks.

These are Robbins' normal-mixture bounds. The evidence against "no difference" is the likelihood
ratio averaged over a normal spread of effects; if there is no difference, the chance that it ever
exceeds 1/α is at most α. A t statistic is first turned into the z with the same tail area.
"""

from dataclasses import replace

import numpy as np
from scipy import special

from evalhub.stats.ranking import (
    SIGNIFICANCE,
    Comparison,
    Ranking,
    SystemScore,
    cluster_numbers,
    holm,
    rank_ranges,
)

Bounds = tuple[float | None, float | None]
# Set by simulation: see docs/planning.md.
_DF_FOR_EACH_RATER = 3


def always_valid_p(estimate: float, standard_error: float, df: float, scale: float) -> float:
    """The two-sided p-value against 0. `scale` is the size of effect that it finds soonest."""
    if not standard_error:
        return 1.0
    z = special.ndtri(special.stdtr(df, -abs(estimate) / standard_error))
    doubt = _doubt(standard_error, scale)
    return float(min(1.0, np.exp(-(z**2) * (1 - doubt) / 2) / np.sqrt(doubt)))


def always_valid_margin(
    standard_error: float, df: float, scale: float, alpha: float = SIGNIFICANCE
) -> float:
    """Half the width of an interval that misses the truth, at any look, with chance `alpha`."""
    if not standard_error:
        return 0.0
    doubt = _doubt(standard_error, scale)
    z = np.sqrt(-np.log(alpha**2 * doubt) / (1 - doubt))
    return float(-special.stdtrit(df, special.ndtr(-z)) * standard_error)


def _doubt(standard_error: float, scale: float) -> float:
    # Capped, because the margin from almost no data would overflow.
    return min(standard_error**2 / (standard_error**2 + scale**2), 0.9)


def effect_scale(ranking: Ranking) -> float:
    """Half the standard deviation of one judgment, which for log-odds is about 1."""
    return sum(ranking.variances.values()) ** 0.5 / 2 or 1.0


def limited_by_raters(ranking: Ranking, raters: int) -> Ranking:
    """Cap the degrees of freedom of each difference by what so many raters can show.

    The default method forgets about raters' tastes whenever it estimates them at 0. Whoever looks
    often will meet such a moment: with three raters, 6% of simulated studies found a false winner.
    """
    # The mixed model pools tastes over the systems; Bradley-Terry's errors are each pair's own.
    pooled = max(len(ranking.systems) - 1, 1) if ranking.variances else 1
    most = _DF_FOR_EACH_RATER * max(raters - 1, 1) * pooled
    capped = (replace(pair, df=pair.df and min(pair.df, most)) for pair in ranking.comparisons)
    return replace(ranking, comparisons=tuple(capped))


def always_valid(
    ranking: Ranking, raters: int, *, earlier: Ranking | None = None, bounds: Bounds | None = None
) -> Ranking:
    """The same estimates, with tests, intervals and clusters that allow for any number of looks.

    What was shown at an `earlier` look stays shown, unless the two systems have changed places.
    """
    scale = effect_scale(ranking)
    comparisons = [_tested(pair, scale) for pair in limited_by_raters(ranking, raters).comparisons]
    if earlier is not None:
        earlier = limited_by_raters(earlier, raters)
        before = {(p.a, p.b): _tested(p, effect_scale(earlier)) for p in earlier.comparisons}
        comparisons = [_stronger(pair, before.get((pair.a, pair.b))) for pair in comparisons]
    adjusted = holm([1.0 if pair.p is None else pair.p for pair in comparisons])
    comparisons = [
        pair
        if pair.p is None
        else replace(pair, p_adjusted=float(p), significant=bool(p < SIGNIFICANCE))
        for pair, p in zip(comparisons, adjusted, strict=True)
    ]
    place = {system.name: index for index, system in enumerate(ranking.systems)}
    beats = np.zeros((len(place), len(place)), dtype=bool)
    for pair in comparisons:
        beats[place[pair.a], place[pair.b]] = pair.significant
    systems = (
        replace(_widened(system, scale, bounds), cluster=cluster, rank_range=ranks)
        for system, cluster, ranks in zip(
            ranking.systems, cluster_numbers(beats), rank_ranges(beats), strict=True
        )
    )
    return replace(ranking, systems=tuple(systems), comparisons=tuple(comparisons), stability=None)


def _tested(pair: Comparison, scale: float) -> Comparison:
    if pair.difference is None or pair.standard_error is None or pair.df is None:
        return pair
    margin = always_valid_margin(pair.standard_error, pair.df, scale)
    p = always_valid_p(pair.difference, pair.standard_error, pair.df, scale)
    return replace(pair, low=pair.difference - margin, high=pair.difference + margin, p=p)


def _stronger(now: Comparison, before: Comparison | None) -> Comparison:
    """The intersection of the two intervals, stretched if need be to hold today's estimate."""
    if before is None or before.p is None or now.p is None:
        return now
    lows, highs = np.array([(now.low, before.low), (now.high, before.high)])
    return replace(
        now,
        p=min(now.p, before.p),
        low=min(float(lows.max()), now.difference or 0.0),
        high=max(float(highs.min()), now.difference or 0.0),
    )


def _widened(system: SystemScore, scale: float, bounds: Bounds | None) -> SystemScore:
    if system.standard_error is None or system.df is None:
        return system
    margin = always_valid_margin(system.standard_error, system.df, scale)
    ends = np.clip([system.score - margin, system.score + margin], *(bounds or (None, None)))
    return replace(system, low=float(ends[0]), high=float(ends[1]))
