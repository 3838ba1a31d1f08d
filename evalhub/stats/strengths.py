"""Bradley-Terry strengths, with intervals from leaving out raters and items."""

from dataclasses import dataclass, replace
from itertools import combinations_with_replacement

import numpy as np
from scipy import special
from scipy.sparse.csgraph import connected_components

from evalhub.i18n import _
from evalhub.stats.codes import Codes, Column, Floats, check_lengths, cross, encode, tally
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
    there are any. With `stability`, each rater is also left out in turn.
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
    strengths = _strengths(points, centring)
    curvature = _curvature(points + points.T, strengths)
    inverse = np.linalg.inv(curvature + centring) - centring

    def shifts(groups: Codes) -> Floats:
        return _shifts(pairs, groups, strengths, curvature + centring)

    rater_shifts = shifts(raters)
    by_rater, by_item, by_both = map(
        _jackknife, (rater_shifts, shifts(items), shifts(cross(raters, items)))
    )
    # A few like outcomes show no spread, so allow at least that of independent comparisons.
    independent = difference_variances(inverse) * (1 - ties.sum() / (played.sum() + 2))
    by_item = np.maximum(by_item, independent)
    # Both jackknives hold the noise of single judgments, which must count once.
    beyond = np.maximum(by_rater - by_both, 0)
    variance = by_item + beyond

    item_counts, rater_counts = (_seen_by_fewer(pairs, groups) for groups in (items, raters))
    wobble = by_item**2 / np.maximum(item_counts - 1, 1)
    wobble += np.where(beyond > 0, by_rater**2 / np.maximum(rater_counts - 1, 1), 0)
    df = np.maximum(variance**2 / np.maximum(wobble, 1e-200), 1)
    reasons = {}
    for a, b in combinations_with_replacement(range(len(points)), 2):
        if not together[a, b]:
            reasons[a, b] = _("The systems never met, either directly or through other systems.")
        elif item_counts[a, b] < 2:
            reasons[a, b] = _("An interval needs judgments of at least two items for a system.")
    return _Fit(strengths, Errors(variance, df, reasons), rater_shifts, bool(smoothed))


def _strengths(points: Floats, centring: Floats) -> Floats:
    """Maximise the likelihood by Newton's method."""
    played, strengths = points + points.T, np.zeros(len(points))
    for _step in range(200):
        surplus = (points - played * _chances(strengths)).sum(axis=1)
        step = np.linalg.solve(_curvature(played, strengths) + centring, surplus)
        largest = np.abs(step).max()
        strengths = strengths + step / max(largest, 1)
        if largest < 1e-10:
            break
    return strengths


def _chances(strengths: Floats) -> Floats:
    return special.expit(np.subtract.outer(strengths, strengths))


def _curvature(played: Floats, strengths: Floats) -> Floats:
    chances = _chances(strengths)
    weights = played * chances * (1 - chances)
    return np.diag(weights.sum(axis=1)) - weights


def _shifts(pairs: Pairs, groups: Codes, strengths: Floats, curvature: Floats) -> Floats:
    """How the strengths move without each group, by one Newton step."""
    size = len(strengths)
    surprise = pairs.outcomes - _chances(strengths)[pairs.first, pairs.second]
    surplus = tally(groups, pairs.first, surprise, size) - tally(
        groups, pairs.second, surprise, size
    )
    shifts = -(surplus @ np.linalg.inv(curvature))
    sizes = np.bincount(groups)
    if len(sizes) < 2:
        return np.zeros_like(shifts)
    large = np.flatnonzero(sizes > _REFITTED_SHARE * len(groups))
    met = tally(groups, pairs.first * size + pairs.second, width=size**2)[large].toarray()
    for group, own, played in zip(large, surplus[large].toarray(), met, strict=True):
        played = played.reshape(size, size)
        # The slight remainder keeps a system that only this group judged from having no estimate.
        left = curvature - (1 - 1e-6) * _curvature(played + played.T, strengths)
        shifts[group] = -np.linalg.solve(left, own)
    return shifts


def _jackknife(shifts: Floats) -> Floats:
    centred = shifts - shifts.mean(axis=0)
    return difference_variances(centred.T @ centred) * (1 - 1 / len(shifts))


def _seen_by_fewer(pairs: Pairs, groups: Codes) -> Floats:
    """For each two systems, the number of groups that judged the less judged of them."""
    systems = np.concatenate([pairs.first, pairs.second])
    seen = tally(np.tile(groups, 2), systems, width=len(pairs.names)).sign().sum(axis=0)
    return np.minimum.outer(seen, seen)
