"""Bradley-Terry strengths, with intervals from leaving out raters and items."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import combinations, combinations_with_replacement

import numpy as np
from scipy import sparse

from evalhub.core.i18n import _
from evalhub.core.progress import Progress, no_progress
from evalhub.stats.codes import Codes, Column, Floats, check_lengths, cross, encode, tally
from evalhub.stats.few_raters import limited_df, win_rate_freedom
from evalhub.stats.pair_model import chances, curvature, fit_strengths
from evalhub.stats.pair_tests import EqualStrengths
from evalhub.stats.pairs import Pairs
from evalhub.stats.ranking import (
    Clusters,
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
from evalhub.stats.stability import Absences

METHOD = "bradley_terry"
# Without a group that holds less of the data than this, one linear step is as good as a refit.
_REFITTED_SHARE = 0.01
_MOST_RATERS_REFITTED = 20
_MOST_REFITTED_ROWS = 300_000
_MOST_REFITTED_PAIRS = 1500
_MOST_SCORE_TESTS = 800
_TESTS_A_PROGRESS_STEP = 50
_MOST_SCORE_TESTED_ROWS = 50_000_000


@dataclass(frozen=True)
class _Shifts:
    """How the strengths move without each group: a row of `pulls @ response`."""

    pulls: sparse.csr_array
    response: Floats

    def table(self) -> Floats:
        return self.pulls @ self.response

    def jackknife(self) -> Floats:
        groups = self.pulls.shape[0]
        mean = self.pulls.mean(axis=0) @ self.response
        squares = self.response.T @ ((self.pulls.T @ self.pulls) @ self.response)
        return difference_variances(squares - groups * np.outer(mean, mean)) * (1 - 1 / groups)


@dataclass(frozen=True)
class _Fit:
    strengths: Floats
    errors: Errors
    rater_shifts: _Shifts
    smoothed: bool


def bradley_terry(
    firsts: Column,
    seconds: Column,
    outcomes: Column,
    *,
    items: Column | None = None,
    raters: Column | None = None,
    stability: bool = False,
    progress: Progress = no_progress,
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
    fit = _fit(pairs, item.codes, rater.codes, progress)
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
    shifts = fit.rater_shifts.table()
    strongest_first = np.argsort(-np.abs(shifts).max(axis=1), kind="stable")
    changed: Iterable[tuple[int, Clusters]]
    if refit:
        refitted = (
            (code, _without(pairs, item.codes, rater.codes, code)) for code in strongest_first
        )
        changed = (one for one in refitted if not same_clusters(ranking.clusters, one[1]))
    else:
        shares = np.broadcast_to(np.bincount(rater.codes)[:, None] / len(rows), shifts.shape)
        absences = Absences(pairs.names, fit.strengths, fit.errors, shifts, shares)
        changed = absences.changes(strongest_first, ranking.clusters)
    changes = (RaterChange(rater.names[code], rest, rest[0][0], refit) for code, rest in changed)
    found = Stability(rater.size, rater.size if refit else 0, ranking.clusters, tuple(changes))
    return replace(ranking, stability=found)


def _without(pairs: Pairs, items: Codes, raters: Codes, rater: int) -> Clusters:
    kept = raters != rater
    rest = Pairs(pairs.names, pairs.first[kept], pairs.second[kept], pairs.outcomes[kept])
    left = _fit(rest, cross(items[kept]), cross(raters[kept]))
    return clusters_of(pairs.names, left.strengths, left.errors, True)


def _fit(pairs: Pairs, items: Codes, raters: Codes, progress: Progress = no_progress) -> _Fit:
    ties, played = pairs.table(0.5), pairs.played()
    points = pairs.table(1) + ties / 2
    sets, linked = sparse.csgraph.connected_components(played, directed=False)
    smoothed = sparse.csgraph.connected_components(points, connection="strong")[0] > sets
    if smoothed:
        points = points + (played > 0) / 2
    together = linked[:, None] == linked
    centring = together / together.sum(axis=1)
    strengths = fit_strengths(points, centring, np.zeros(len(points)))
    information = curvature(points + points.T, chances(strengths)) + centring

    def shifts(groups: Codes) -> _Shifts:
        return _shifts(pairs, groups, strengths, information)

    rater_shifts = shifts(raters)
    by_rater, by_item, by_both = (
        one.jackknife() for one in (rater_shifts, shifts(items), shifts(cross(raters, items)))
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
    tested = _least_precise(by_item, reasons, len(items))
    for done, (a, b) in enumerate(tested):
        if not done % _TESTS_A_PROGRESS_STEP:
            progress(_("Testing pairs of systems"), done, len(tested))
        found, gap = tests.surplus(a, b, int(item_counts[a, b])), strengths[a] - strengths[b]
        # The added ties can make a gap of which the votes show nothing, as between two unbeaten
        # systems. That is no lead, but scaling by it would give an interval without end.
        variance = np.maximum(variances[:, a, b], gap**2)
        if found.value * gap > 1e-12:
            own = found.over_items, found.over_both, found.between_raters, found.noise
            scaled = np.multiply(own, (gap / found.value) ** 2)
            variance = np.minimum(scaled, variance) if smoothed else scaled
        elif not smoothed:
            continue
        variances[:, a, b] = variances[:, b, a] = variance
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


def _shifts(pairs: Pairs, groups: Codes, strengths: Floats, information: Floats) -> _Shifts:
    """By one Newton step. Large groups also take their own information away."""
    size, sizes, expected = len(strengths), np.bincount(groups), chances(strengths)
    if len(sizes) < 2:
        return _Shifts(sparse.csr_array((1, size)), np.zeros((size, size)))
    surprise = pairs.outcomes - expected[pairs.first, pairs.second]
    surplus = tally(groups, pairs.first, surprise, size) - tally(
        groups, pairs.second, surprise, size
    )
    is_large = sizes > _REFITTED_SHARE * len(groups)
    large, response = np.flatnonzero(is_large), [-np.linalg.inv(information)]
    met = tally(groups, pairs.first * size + pairs.second, width=size**2)[large].toarray()
    for own, played in zip(surplus[large].toarray(), met.reshape(-1, size, size), strict=True):
        # The slight remainder keeps a system that only this group judged from having no estimate.
        left = information - (1 - 1e-6) * curvature(played + played.T, expected)
        response.append(-np.linalg.solve(left, own))
    picked = sparse.eye_array(len(sizes), format="csc")[:, large]
    pulls = sparse.hstack([surplus.multiply(~is_large[:, None]), picked], "csr")
    return _Shifts(pulls, np.vstack(response))
