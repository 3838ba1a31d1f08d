"""The default ranking of scores: a linear mixed model."""

from dataclasses import dataclass, replace
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evalhub.core.i18n import _
from evalhub.core.progress import Progress, no_progress
from evalhub.stats.codes import (
    Codes,
    Column,
    Floats,
    by_content,
    check_lengths,
    count,
    cross,
    encode,
    group_of,
    indicator,
    numbers,
    tally,
)
from evalhub.stats.covariance import Covariance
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
from evalhub.stats.reml import Components, estimate_components, separable
from evalhub.stats.score_design import (
    Scores,
    in_common,
    overlap_warnings,
    rater_warnings,
    unsupported,
)
from evalhub.stats.score_errors import score_errors
from evalhub.stats.stability import Absences

METHOD = "mixed_model"
# Leaving raters out refits the model for the most influential, within both of these limits.
_MOST_REFITS = 20
_MOST_REFITTED_ROWS = 40_000
# Inverting a core of n levels takes about as long as n³ times this many rows.
_ROWS_PER_CUBED_LEVEL = 1e-5


@dataclass(frozen=True)
class _Model:
    components: Components
    covariance: Covariance
    weights: Floats
    """What each row counts in each system's mean."""


@dataclass(frozen=True)
class _Fit:
    means: Floats
    errors: Errors
    model: _Model | None = None


def rank_scores(
    values: Column,
    systems: Column,
    items: Column,
    raters: Column,
    *,
    outputs: Column | None = None,
    documents: Column | None = None,
    rounds: Column | None = None,
    screens: Column | None = None,
    cohorts: Column | None = None,
    higher_is_better: bool = True,
    bounds: tuple[float | None, float | None] | None = None,
    stability: bool = False,
    progress: Progress = no_progress,
) -> Ranking:
    """Rank systems by their scores, allowing for which raters and items each one met.

    Systems and `rounds` are fixed effects. Raters, items, outputs, `documents`, and the liking of
    each rater and document for each system are random. A judgment of an output that several
    systems produced has a row for each, with one id in `outputs`. Scores and their intervals are
    kept within `bounds`. With `stability`, each rater is also left out in turn.

    `screens` names what one rater saw of a document at once. The screen and each of its columns
    are random too: a mood moves all that is on it, and an impression runs down a column.

    `cohorts` divides a system's outputs by when they came. Each has its own mean, so that raters
    who saw only the later outputs are not taken for harsh where those are worse.
    """
    check_lengths(values, systems, items, raters, outputs, documents, rounds, screens, cohorts)
    if not len(values):
        return Ranking(METHOD)
    system, rater = encode(systems), encode(raters)
    known = numbers(values), system.codes, encode(items).codes, rater.codes
    scores, rater_codes = _canonical(*known, outputs, documents, rounds, screens, cohorts)
    fit = _fit(scores, progress)
    variances = fit.model.components.variances if fit.model else {}
    ranking = build_ranking(
        METHOD,
        system.names,
        fit.means,
        np.bincount(system.codes),
        fit.errors,
        higher_is_better=higher_is_better,
        bounds=bounds,
        spread=sum(variances.values()) ** 0.5,
    )
    warnings = [
        *rater_warnings(rater.size),
        *overlap_warnings(scores, system.names),
        *dict.fromkeys(fit.errors.reasons.values()),
    ]
    if fit.model and not fit.model.components.converged:
        warnings.append(_("The model's fit did not settle, so its intervals are approximate."))
    ranking = replace(ranking, variances=variances, warnings=tuple(warnings))
    if stability and fit.model and min(rater.size, system.size) > 1:
        names = system.names, rater.names[rater_codes]
        found = _stability(scores, fit, fit.model, *names, higher_is_better, progress)
        return replace(ranking, stability=found)
    return ranking


def _canonical(
    values: Floats,
    systems: Codes,
    items: Codes,
    raters: Codes,
    outputs: Column | None,
    documents: Column | None,
    rounds: Column | None,
    screens: Column | None,
    cohorts: Column | None,
) -> tuple[Scores, Codes]:
    """The rows in an order of their own, and the former code of each rater."""
    answers = cross(systems, encode(values).codes)
    items, renumbered = by_content(items, raters, answers)
    order = np.argsort(cross(items, answers) * count(raters) + renumbered)

    def in_order(column: Column | None, unknown: Codes) -> Codes:
        return _as_met(unknown[order] if column is None else encode(column).codes[order])

    nothing = np.zeros_like(items)
    scores = Scores(
        values=values[order],
        systems=systems[order],
        items=items[order],
        raters=renumbered[order],
        outputs=_as_met(cross(items[order], in_order(outputs, systems))),
        documents=in_order(documents, nothing),
        rounds=in_order(rounds, nothing),
        screens=in_order(screens, nothing),
        cohorts=in_order(cohorts, nothing),
    )
    return scores, group_of(renumbered, raters)


def _as_met(codes: Codes) -> Codes:
    return pd.factorize(codes)[0]


def _fit(scores: Scores, progress: Progress = no_progress) -> _Fit:
    """Variances come from each judgment once; means from every system that it counts for."""
    judgments = scores.judgments()
    shared = count(judgments) < len(judgments)
    once = scores.take(np.unique(judgments, return_index=True)[1]) if shared else scores
    terms = separable(once.terms(), [once.cells(), once.rounds])
    layout = once.layout(terms)
    if np.ptp(scores.values) == 0:
        return _plain_means(scores, _("Every score is the same, so nothing can be compared."))
    if layout.rows <= layout.fixed_size:
        return _plain_means(scores, _("There are too few judgments to measure their noise."))
    components = estimate_components(once.values, layout, terms, progress)
    covariance = components.covariance
    if shared:
        # As one output, a tie would pass for a very precise difference of 0, and outweigh the rest.
        apart = replace(scores, outputs=cross(scores.outputs, scores.systems))
        covariance = apart.layout(terms).covariance(covariance.ratios)
    weights = covariance.weights(scores.contrasts())
    centre = scores.values.mean()
    means = centre + (scores.values - centre) @ weights

    by_judgment = indicator(judgments) @ weights if shared else weights
    sharing = _sharing_variance(scores, means) if shared else 0.0
    known = sharing + _cohort_variance(scores) if scores.cohorts.any() else sharing
    errors = score_errors(once, layout, components, by_judgment, known, unsupported(scores))
    return _Fit(means, errors, _Model(components, covariance, weights))


def _plain_means(scores: Scores, reason: str) -> _Fit:
    size = count(scores.systems)
    means = np.bincount(scores.systems, scores.values) / np.bincount(scores.systems)
    reasons = dict.fromkeys(combinations_with_replacement(range(size), 2), reason)
    return _Fit(means, Errors(np.zeros((size, size)), np.ones((size, size)), reasons))


def _sharing_variance(scores: Scores, means: Floats) -> Floats:
    """What a difference owes to chance in how many items the two systems answered alike."""
    items = in_common(scores.systems, scores.items)
    alike = np.minimum(in_common(scores.systems, scores.outputs), items)
    return np.subtract.outer(means, means) ** 2 * alike / np.maximum(items * (items - alike), 1)


def _cohort_variance(scores: Scores) -> Floats:
    """What a mean or a difference owes to chance in how many outputs fall into each cohort."""
    cells, shares = scores.cells(), scores.cell_shares()
    means = np.bincount(cells, scores.values) / np.bincount(cells)
    spread = (shares * np.subtract.outer(means, means @ shares) ** 2).sum(axis=0)
    items = in_common(scores.systems, scores.items).diagonal()
    return difference_variances(np.diag(spread / items))


def _stability(
    scores: Scores,
    fit: _Fit,
    model: _Model,
    systems: NDArray[Any],
    raters: NDArray[Any],
    higher_is_better: bool,
    progress: Progress,
) -> Stability:
    shifts, shares = _influence(scores, model)
    clusters = clusters_of(systems, fit.means, fit.errors, higher_is_better)
    errors = np.sqrt(np.where(fit.errors.variance > 0, fit.errors.variance, np.inf))
    pull = np.zeros(len(raters))
    for system, own in enumerate(errors):
        pull = np.maximum(pull, (np.abs(shifts - shifts[:, [system]]) / own).max(axis=1))
    cost = len(scores.values) + _ROWS_PER_CUBED_LEVEL * model.covariance.layout.size**3
    refits = min(len(raters), _MOST_REFITS, int(_MOST_REFITTED_ROWS / cost))
    strongest_first, changes = np.argsort(-pull, kind="stable"), []
    for place, rater in enumerate(strongest_first[:refits]):
        progress(_("Leaving out each rater"), place, refits)
        rows = scores.raters != rater
        refit, names = _fit(scores.take(rows)), systems[np.unique(scores.systems[rows])]
        without = clusters_of(names, refit.means, refit.errors, higher_is_better)
        if not same_clusters(clusters, without):
            changes.append(RaterChange(raters[rater], without, without[0][0], True))
    absences = Absences(systems, fit.means, fit.errors, shifts, shares, higher_is_better)
    changes += [
        RaterChange(raters[rater], without, without[0][0], False)
        for rater, without in absences.changes(strongest_first[refits:], clusters)
    ]
    return Stability(len(raters), refits, clusters, tuple(changes))


def _influence(scores: Scores, model: _Model) -> tuple[Floats, Floats]:
    """To first order, how far each mean moves without each rater, and the rater's share in it."""
    layout, centred = model.covariance.layout, (scores.values - scores.values.mean())[:, None]
    effects = model.covariance.effects(centred)
    personal = model.covariance.project(centred)[:, 0]
    for name in sorted({"rater", "rater_system"} & layout.spans.keys()):
        personal += effects[layout.spans[name], 0][layout.codes[name]]
    own = model.weights[np.arange(len(personal)), scores.systems]
    shares = np.clip(tally(scores.raters, scores.systems, own).toarray(), 0, 0.9)
    moved = indicator(scores.raters) @ (personal[:, None] * model.weights)
    return -moved / (1 - shares), shares
