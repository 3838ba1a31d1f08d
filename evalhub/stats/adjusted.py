"""One score an item from several raters' scores, with each rater's harshness taken out."""

import numpy as np

from evalhub.core.i18n import _
from evalhub.core.progress import Progress, no_progress
from evalhub.errors import InputError
from evalhub.stats.codes import (
    Codes,
    Column,
    Floats,
    by_content,
    check_lengths,
    encode,
    indicator,
    numbers,
)
from evalhub.stats.covariance import Layout
from evalhub.stats.gold import Gold, Known
from evalhub.stats.rater_pairs import rater_correlations
from evalhub.stats.reml import estimate_components, separable


def adjusted_means(
    items: Column,
    raters: Column,
    values: Column,
    *,
    systems: Column | None = None,
    known: Known = None,
    bounds: tuple[float | None, float | None] | None = None,
    progress: Progress = no_progress,
) -> Gold:
    """Each item's mean score, after subtracting each rater's offset from the others.

    Offsets come from a mixed model of items and raters. Given `systems`, a rater who mostly saw
    a weak system is not taken for harsh. Confidence is the mean's reliability: the share of its
    variance that is not noise. Competence is the correlation with the other raters' mean.
    """
    check_lengths(items, raters, values, systems)
    if not len(values):
        raise InputError(_("There are no labels to combine."))
    item, rater, scores = encode(items), encode(raters), numbers(values)
    groups = np.zeros_like(item.codes) if systems is None else encode(systems).codes
    offsets, noise = _offsets(
        scores, *by_content(item.codes, rater.codes, encode(scores).codes), groups, progress
    )
    n = np.bincount(item.codes)
    means = np.bincount(item.codes, scores - offsets) / n
    signal = max(means.var() - (noise / n).mean(), 0.0)
    confidence = signal / (signal + noise / n) if noise else np.ones(item.size)
    means = np.clip(means, *(bounds or (None, None)))
    if known:
        given = np.array([name in known for name in item.names])
        means[given] = numbers([known[name] for name in item.names[given]])
        confidence[given] = 1
    correlations = rater_correlations(item.codes, rater.codes, scores).values()
    competence = dict(zip(rater.names, correlations, strict=True))
    return Gold("mean", item.names, means, confidence, n, competence)


def _offsets(
    scores: Floats, items: Codes, raters: Codes, groups: Codes, progress: Progress
) -> tuple[Floats, float]:
    """The offset of each row's rater, and the variance of a judgment's noise."""
    terms = separable({"item": items, "rater": raters}, [groups])
    fixed = indicator(groups)
    if np.ptp(scores) == 0 or fixed.shape[0] == len(scores):
        return np.zeros_like(scores), float(scores.var())
    layout = Layout(fixed, items, items, {"rater": raters} if "rater" in terms else {})
    fit = estimate_components(scores, layout, terms, progress)
    offsets = np.zeros_like(scores)
    if fit.variances.get("rater"):
        effects = fit.covariance.effects((scores - scores.mean())[:, None])
        offsets = effects[layout.spans["rater"], 0][raters]
    return offsets - offsets.mean(), fit.variances["residual"]
