"""Tests and intervals that stay valid however often one looks.

These are Robbins' normal-mixture bounds. The evidence against "no difference" is the likelihood
ratio averaged over a normal spread of effects; if there is no difference, the chance that it ever
exceeds 1/α is at most α. A t statistic is first turned into the z with the same tail area.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import special

from evalhub.stats.few_raters import freedom_when_agreeing, win_rate_freedom
from evalhub.stats.ranking import (
    SIGNIFICANCE,
    Comparison,
    Ranking,
    SystemScore,
    holm,
    interval_of,
    places_of,
)

Bounds = tuple[float | None, float | None]
# Set by simulation: see docs/reference/study-size.md.
_DF_FOR_EACH_RATER = 3


def always_valid_p(estimate: float, standard_error: float, df: float, scale: float) -> float:
    """The two-sided p-value against 0. `scale` is the size of effect that it finds soonest."""
    if not standard_error:
        return 1.0
    return _p(estimate / standard_error, df, _doubt(standard_error, scale))


def always_valid_margin(
    standard_error: float, df: float, scale: float, alpha: float = SIGNIFICANCE
) -> float:
    """Half the width of an interval that misses the truth, at any look, with chance `alpha`."""
    if not standard_error:
        return 0.0
    return _critical(df, _doubt(standard_error, scale), alpha) * standard_error


def _p(t: float, df: float, doubt: float) -> float:
    z = special.ndtri(special.stdtr(df, -abs(t)))
    return float(min(1.0, np.exp(-(z**2) * (1 - doubt) / 2) / np.sqrt(doubt)))


def _critical(df: float, doubt: float, alpha: float = SIGNIFICANCE) -> float:
    z = np.sqrt(-np.log(alpha**2 * doubt) / (1 - doubt))
    return float(-special.stdtrit(df, special.ndtr(-z)))


def _doubt(standard_error: float, scale: float) -> float:
    # Capped, because the margin from almost no data would overflow.
    return min(standard_error**2 / (standard_error**2 + scale**2), 0.9)


def effect_scale(ranking: Ranking) -> float:
    """Half the standard deviation of one judgment, which for log-odds is about 1."""
    return sum(ranking.variances.values()) ** 0.5 / 2 or 1.0


def limited_by_raters(ranking: Ranking, raters: int) -> Ranking:
    """Cap the degrees of freedom of each difference by what so many raters can show.

    Whoever looks often will meet a moment at which a few raters happen to agree. These tests also
    read the t distribution far beyond the 5% at which the default method's freedom is matched.
    """
    freedom = max(raters - 1, 1)
    most: float = _DF_FOR_EACH_RATER * freedom
    if ranking.variances:
        # The mixed model pools tastes over the systems; Bradley-Terry's errors are each pair's own.
        most *= max(len(ranking.systems) - 1, 1)
    else:
        most = min(most, float(freedom_when_agreeing(win_rate_freedom(freedom))))
    capped = (replace(pair, df=pair.df and min(pair.df, most)) for pair in ranking.comparisons)
    return replace(ranking, comparisons=tuple(capped))


def always_valid(
    ranking: Ranking, raters: int, *, earlier: Ranking | None = None, bounds: Bounds | None = None
) -> Ranking:
    """The same estimates, with tests, intervals and clusters that allow for any number of looks.

    What was shown at an `earlier` look stays shown, unless the two systems have changed places.
    """
    looks = [ranking] if earlier is None else [ranking, earlier]
    for_others = _over_looks(*(limited_by_raters(look, raters) for look in looks))
    for_these = _over_looks(*map(_for_these_raters, looks))
    comparisons = tuple(map(Comparison.with_these_raters, for_others, for_these))
    places = places_of([system.name for system in ranking.systems], comparisons)
    systems = (
        replace(_widened(system, effect_scale(ranking), bounds), cluster=cluster, rank_range=ranks)
        for system, (cluster, ranks) in zip(ranking.systems, places, strict=True)
    )
    return replace(ranking, systems=tuple(systems), comparisons=comparisons, stability=None)


def _for_these_raters(ranking: Ranking) -> Ranking:
    return replace(ranking, comparisons=tuple(p.for_these_raters() for p in ranking.comparisons))


def _over_looks(ranking: Ranking, earlier: Ranking | None = None) -> list[Comparison]:
    before = {(pair.a, pair.b): pair for pair in _tested(earlier)} if earlier else {}
    comparisons = [_stronger(pair, before.get((pair.a, pair.b))) for pair in _tested(ranking)]
    adjusted = holm([1.0 if pair.p is None else pair.p for pair in comparisons])
    return [
        pair
        if pair.p is None
        else replace(pair, p_adjusted=float(p), significant=bool(p < SIGNIFICANCE))
        for pair, p in zip(comparisons, adjusted, strict=True)
    ]


def _tested(ranking: Ranking) -> Iterator[Comparison]:
    scale, counts = effect_scale(ranking), {system.name: system.n for system in ranking.systems}
    for pair in ranking.comparisons:
        if pair.difference is None or not pair.standard_error or pair.df is None:
            yield pair
            continue
        error, null_error = pair.standard_error, pair.null_standard_error or pair.standard_error
        # A log-strength's error grows with the lead. That of equal systems measures the data alone.
        amount = error if ranking.variances else (2 / counts[pair.a] + 2 / counts[pair.b]) ** 0.5
        doubt = _doubt(amount, scale)
        low, high = interval_of(pair.difference, error, null_error, _critical(pair.df, doubt))
        yield replace(pair, low=low, high=high, p=_p(pair.difference / null_error, pair.df, doubt))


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
