"""Bradley-Terry strengths, with intervals from leaving out raters and items."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import combinations, combinations_with_replacement

import numpy as np
from scipy.sparse.csgraph import connected_components

from evalhub.core.i18n import _
from evalhub.stats.codes import Codes, Column, Floats, check_lengths, cross, encode, tally
from evalhub.stats.few_raters import limited_df, win_rate_freedom
from evalhub.stats.pair_model import chances, curvature, fit_strengths
from evalhub.stats.pair_tests import EqualStrengths
from evalhub.stats.pairs import Pairs
from evalhub.stats.ranking import (
    Errors,
    Ranking,
    RaterChange,
    Stability,
    build_ranking,
    clusters_of,
    difference_variances,
    same_clusters,
)
from evalhub.stats.score_design import rater_warnings

METHOD = "bradley_terry"
# Without a group that holds less of the data than this, one linear step is as good as a refit.
_REFITTED_SHARE = 0.01
_MOST_RATERS_REFITTED = 20
_MOST_REFITTED_ROWS = 300_000
_MOST_REFITTED_PAIRS = 1500
_MOST_SCORE_TESTS = 800
_MOST_SCORE_TESTED_ROWS = 50_000_000


@dataclass(frozen=True)
class _Fit:
    strengths: Floats
    errors: Errors
    rater_shifts: Floats
    smoothed: bool


def bradley_terry(
    firsts: Column,
    seconds: Column,
    outcomes: Column,
    *,
    items: Column | None = None,
    raters: Column | None = None,
    stability: bool = False,
) -> Ranking:
    """Rank systems by log-strength, centred on 0. A tie is half a win for each side.

    Intervals allow for comparisons that share a rater or an item; give documents as `items` where
    there are any. P-values come from score tests. With `stability`, each rater is also left out in
    turn.
    """
    check_lengths(outcomes, items, raters)
    pairs = Pairs.read(firsts, seconds, outcomes)
    if not len(outcomes):
        return Ranking(METHOD)
    rows = np.arange(len(outcomes))
    item, rater = (encode(rows if column is None else column) for column in (items, raters))
    fit = _fit(pairs, item.codes, rater.codes)
    counts = pairs.played().sum(axis=1).astype(np.intp)
    ranking = build_ranking(METHOD, pairs.names, fit.strengths, counts, fit.errors)
    warnings = [] if raters is None else rater_warnings(rater.size)
    if fit.smoothed:
        warnings.append(
            _(
                "Some systems won or lost every comparison with the rest. To keep the scores "
                "finite, one tie was added between each two systems that met."
            )
        )
    ranking = replace(ranking, warnings=(*warnings, *dict.fromkeys(fit.errors.reasons.values())))
    if not stability or raters is None or rater.size < 2:
        return ranking

    refit = rater.size <= _MOST_RATERS_REFITTED and rater.size * len(rows) <= _MOST_REFITTED_ROWS
    refit = refit and rater.size * len(ranking.comparisons) <= _MOST_REFITTED_PAIRS
    shares = np.bincount(rater.codes) / len(rows)
    changes = []
    for code in np.argsort(-np.abs(fit.rater_shifts).max(axis=1), kind="stable"):
        if refit:
            kept = rater.codes != code
            rest = Pairs(pairs.names, pairs.first[kept], pairs.second[kept], pairs.outcomes[kept])
            left = _fit(rest, cross(item.codes[kept]), cross(rater.codes[kept]))
            strengths, errors = left.strengths, left.errors
        else:
            strengths = fit.strengths + fit.rater_shifts[code]
            errors = replace(fit.errors, variance=fit.errors.variance / (1 - shares[code]))
        without = clusters_of(pairs.names, strengths, errors, True)
        if not same_clusters(ranking.clusters, without):
            changes.append(RaterChange(rater.names[code], without, without[0][0], refit))
    found = Stability(rater.size, rater.size if refit else 0, ranking.clusters, tuple(changes))
    return replace(ranking, stability=found)


def _fit(pairs: Pairs, items: Codes, raters: Codes) -> _Fit:
    ties, played = pairs.table(0.5), pairs.played()
    points = pairs.table(1) + ties / 2
    sets, linked = connected_components(played, directed=False)
    smoothed = connected_components(points, connection="strong")[0] > sets
    if smoothed:
        points = points + (played > 0) / 2
    together = linked[:, None] == linked
    centring = together / together.sum(axis=1)
    strengths = fit_strengths(points, centring, np.zeros(len(points)))
    information = curvature(points + points.T, strengths) + centring

    def shifts(groups: Codes) -> Floats:
        return _shifts(pairs, groups, strengths, information)

    rater_shifts = shifts(raters)
    by_rater, by_item, by_both = map(
        _jackknife, (rater_shifts, shifts(items), shifts(cross(raters, items)))
    )
    # A few like outcomes show no spread, so allow at least that of independent comparisons.
    independent = difference_variances(np.linalg.inv(information) - centring)
    independent *= 1 - ties.sum() / (played.sum() + 2)
    by_item = np.maximum(by_item, independent)
    # Both jackknives hold the noise of single judgments, which must count once.
    tastes, noise = np.maximum(by_rater - by_both, 0), np.maximum(by_both, independent)
    item_counts, rater_counts = (pairs.seen_by_fewer(groups) for groups in (items, raters))
    freedom = np.maximum(rater_counts - 1, 1)
    reasons = {}
    for a, b in combinations_with_replacement(range(len(points)), 2):
        if not together[a, b]:
            reasons[a, b] = _("The systems never met, either directly or through other systems.")
        elif item_counts[a, b] < 2:
            reasons[a, b] = _("An interval needs judgments of at least two items for a system.")

    variances = np.array([by_item, by_item + tastes, noise + tastes, noise])
    tests = EqualStrengths(pairs, items, raters, strengths, centring)
    for a, b in _least_precise(by_item, reasons, len(items)):
        found, gap = tests.surplus(a, b, int(item_counts[a, b])), strengths[a] - strengths[b]
        if found.value * gap > 1e-12:
            own = found.over_items, found.over_both, found.between_raters, found.noise
            variances[:, a, b] = variances[:, b, a] = np.multiply(own, (gap / found.value) ** 2)
            freedom[a, b] = freedom[b, a] = min(freedom[a, b], found.rater_freedom)
    over_items, over_both, between_raters, noise = variances
    errors = fixed = Errors(over_items, np.maximum(item_counts - 1, 1), reasons, by_item)
    if raters.any():
        df = limited_df(fixed.df, over_both, between_raters, noise, win_rate_freedom(freedom))
        errors = Errors(over_both, df, reasons, by_item + tastes)
    return _Fit(strengths, replace(errors, these_raters=fixed), rater_shifts, bool(smoothed))


def _least_precise(
    variance: Floats, reasons: Mapping[tuple[int, int], str], rows: int
) -> list[tuple[int, int]]:
    """The pairs that get a score test: all, unless the study is huge. The rest, known best, keep
    the test of their estimate over its error, which only fails where that error is large.
    """
    testable = [pair for pair in combinations(range(len(variance)), 2) if pair not in reasons]
    most = min(_MOST_SCORE_TESTS, max(_MOST_SCORE_TESTED_ROWS // rows, len(variance)))
    return sorted(testable, key=lambda pair: -variance[pair])[:most]


def _shifts(pairs: Pairs, groups: Codes, strengths: Floats, information: Floats) -> Floats:
    """How the strengths move without each group, by one Newton step."""
    size = len(strengths)
    surprise = pairs.outcomes - chances(strengths)[pairs.first, pairs.second]
    surplus = tally(groups, pairs.first, surprise, size) - tally(
        groups, pairs.second, surprise, size
    )
    shifts = -(surplus @ np.linalg.inv(information))
    sizes = np.bincount(groups)
    if len(sizes) < 2:
        return np.zeros_like(shifts)
    large = np.flatnonzero(sizes > _REFITTED_SHARE * len(groups))
    met = tally(groups, pairs.first * size + pairs.second, width=size**2)[large].toarray()
    for group, own, played in zip(large, surplus[large].toarray(), met, strict=True):
        played = played.reshape(size, size)
        # The slight remainder keeps a system that only this group judged from having no estimate.
        left = information - (1 - 1e-6) * curvature(played + played.T, strengths)
        shifts[group] = -np.linalg.solve(left, own)
    return shifts


def _jackknife(shifts: Floats) -> Floats:
    centred = shifts - shifts.mean(axis=0)
    return difference_variances(centred.T @ centred) * (1 - 1 / len(shifts))
