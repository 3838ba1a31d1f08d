"""Variance components by restricted maximum likelihood, in average-information steps."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import linalg

from evalhub.core.i18n import _
from evalhub.core.progress import Progress, no_progress
from evalhub.stats.codes import Codes, Floats, count, cross
from evalhub.stats.covariance import Covariance, Layout

_MOST_STEPS = 60
# A step's promised gain in log-likelihood is the square of its length in standard errors. Where
# steps are dear, a tenth of a standard error is close enough.
_SETTLED = 1e-5
_SETTLED_ON_MANY_ROWS = 1e-2
_MANY_ROWS = 5000
# Variances are searched on scores of variance 1. A term's trace is divided by its variance, which
# therefore stops just short of 0.
_ZERO = 1e-9
_LEAST_NOISE = 1e-5


@dataclass(frozen=True)
class Components:
    """The fitted variances, `residual` last, and how well they are known."""

    variances: dict[str, float]
    sampling: Floats
    """The estimates' own covariance matrix, with zeros for those at their bound."""
    covariance: Covariance
    converged: bool


@dataclass(frozen=True)
class _Point:
    variances: Floats
    gradient: Floats
    information: Floats
    covariance: Covariance


def separable(terms: Mapping[str, Codes], fixed: Sequence[Codes]) -> list[str]:
    """The terms that the design can tell from the noise, the fixed factors and those before."""
    kept: list[str] = []
    for name, codes in terms.items():
        levels = count(codes)
        twins = (terms[other] for other in kept if count(terms[other]) == levels)
        wider = (factor for factor in fixed if count(factor) >= levels)
        if levels < len(codes) and not any(
            count(cross(codes, other)) == count(other) for other in (*twins, *wider)
        ):
            kept.append(name)
    return kept


def estimate_components(
    values: Floats, layout: Layout, terms: Sequence[str], progress: Progress = no_progress
) -> Components:
    """Fit the variances of `terms`. The values must vary, and outnumber the fixed effects."""
    unit = values.var()
    scores = (values - values.mean()) / np.sqrt(unit)
    floor = np.append(np.full(len(terms), _ZERO), _least_noise(scores))
    point = _evaluate(scores, layout, terms, np.maximum(_first_guess(scores, layout, terms), floor))
    settled = _SETTLED if layout.rows < _MANY_ROWS else _SETTLED_ON_MANY_ROWS
    stage = _("Fitting the mixed model")
    for done in range(_MOST_STEPS):
        step = _bounded_step(point, floor)
        promise = point.gradient @ step
        if promise < settled:
            break
        progress(stage, done, max(done + 2, 8))
        point = _advance(scores, layout, terms, point, step)
    progress(stage, 1, 1)

    free = point.variances > 1.001 * floor + _ZERO
    sampling = np.zeros_like(point.information)
    sampling[np.ix_(free, free)] = _pseudo_inverse(point.information[np.ix_(free, free)])
    variances = np.append(np.where(free, point.variances, 0.0)[:-1], point.variances[-1]) * unit
    return Components(
        variances=dict(zip([*terms, "residual"], variances.tolist(), strict=True)),
        sampling=sampling * unit**2,
        covariance=point.covariance,
        converged=bool(promise < _SETTLED_ON_MANY_ROWS),
    )


def _least_noise(scores: Floats) -> float:
    """Raters who never disagree do not prove that there is no noise.

    Allow what one judgment would add by differing by one step of the scale.
    """
    gaps = np.diff(np.unique(scores))
    return max(float(gaps.min()) ** 2 / len(scores), _LEAST_NOISE)


def _first_guess(scores: Floats, layout: Layout, terms: Sequence[str]) -> Floats:
    """Rough variances from the means of each term's levels, which saves half the costly steps."""
    fixed = layout.fixed
    left = scores - fixed.T @ np.linalg.solve((fixed @ fixed.T).toarray(), fixed @ scores)
    sizes = {name: np.bincount(layout.codes[name]) for name in terms}
    effects = {name: np.zeros(len(sizes[name])) for name in terms}
    # Each term takes what the coarser ones have left, and holds the noise of the finer ones.
    coarse_first = sorted(terms, key=lambda name: len(sizes[name]))
    for name in coarse_first:
        effects[name] = np.bincount(layout.codes[name], left) / sizes[name]
        left = left - effects[name][layout.codes[name]]
    variances: dict[str, float] = {}
    finest = len(sizes[coarse_first[-1]]) if terms else 0
    noise = max(left @ left / (layout.rows - finest), 0.01)
    for name in reversed(coarse_first):
        finer = sum(variances[other] / len(sizes[other]) for other in variances) * len(sizes[name])
        spread = np.mean(effects[name] ** 2)
        variances[name] = max(spread - np.mean(noise / sizes[name]) - finer, spread / 10, 1e-4)
    return np.array([*(variances[name] for name in terms), noise])


def _evaluate(scores: Floats, layout: Layout, terms: Sequence[str], variances: Floats) -> _Point:
    noise = variances[-1]
    ratios = variances[:-1] / noise
    covariance = layout.covariance(dict(zip(terms, ratios, strict=True)))
    residuals = covariance.project(scores[:, None])[:, 0] / noise
    working = np.column_stack(
        [*((layout.sums[name] @ residuals)[layout.codes[name]] for name in terms), residuals]
    )
    by_name = covariance.traces()
    traces = np.array([by_name[name] for name in terms])
    traces = np.append(traces, layout.rows - layout.fixed_size - ratios @ traces) / noise
    information = covariance.products(working) / (2 * noise)
    gradient = (residuals @ working - traces) / 2
    return _Point(variances, gradient, information, covariance)


def _bounded_step(point: _Point, floor: Floats) -> Floats:
    """The Newton step that keeps every variance at or above its floor."""
    # Average information vanishes for a term whose effects are all 0. The ridge sends it down.
    scale = np.sqrt(np.maximum(point.information.diagonal(), 0) + 1e-6)
    curvatures, axes = np.linalg.eigh(point.information / np.outer(scale, scale))
    roots = np.sqrt(np.maximum(curvatures, 0) + 1e-7)
    root = roots[:, None] * axes.T
    room = (point.variances - floor) * scale
    target = root @ room + axes.T @ (point.gradient / scale) / roots
    return (_least_squares_from_zero(root, target) - room) / scale


def _least_squares_from_zero(matrix: Floats, target: Floats) -> Floats:
    """Non-negative least squares by Murty's rule: free or hold the first entry on the wrong side.

    SciPy's own takes longer to import than a small report takes to compute.
    """
    free, tried = np.ones(len(target), dtype=bool), set()
    while True:
        solution = np.zeros(len(target))
        solution[free] = np.linalg.lstsq(matrix[:, free], target)[0]
        wrong = np.where(free, solution, matrix.T @ (matrix @ solution - target)) < 0
        # Only rounding can lead back to a set that was tried.
        if not wrong.any() or free.tobytes() in tried:
            return np.maximum(solution, 0)
        tried.add(free.tobytes())
        free[wrong.argmax()] ^= True


def _advance(
    scores: Floats, layout: Layout, terms: Sequence[str], point: _Point, step: Floats
) -> _Point:
    """Take the step, shortened while the slope at its end shows that it overshot."""
    # Near 0 the likelihood is far from quadratic, and a variance sent there early crawls back.
    falling = step < 0
    keep = np.where(point.gradient * step > 1, 0.1, 0.0)
    keep[-1] = 0.1
    step = np.where(falling, np.maximum(step, (keep - 1) * point.variances), step)
    slope = point.gradient @ step
    for _attempt in range(6):
        reached = _evaluate(scores, layout, terms, point.variances + step)
        end_slope = reached.gradient @ step
        if end_slope > -0.6 * abs(slope):
            break
        share = max(float(abs(slope) / (abs(slope) - end_slope)), 0.4)
        step, slope = share * step, share * slope
    return reached


def _pseudo_inverse(information: Floats) -> Floats:
    scale = np.sqrt(np.maximum(information.diagonal(), 0) + 1e-12)
    outer = np.outer(scale, scale)
    return linalg.pinvh(information / outer, atol=1e-8) / outer
