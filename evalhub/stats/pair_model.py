"""The Bradley-Terry likelihood, on tables of what the row's system did against the column's."""

import numpy as np
from scipy import special

from evalhub.stats.codes import Floats

# Far from the maximum a chance can round to 0 or 1, and leave a step without any curvature.
_LEAST_CURVATURE = 1e-9
_LARGEST_EXPONENT = 700


def chances(strengths: Floats) -> Floats:
    if np.abs(strengths).max() > _LARGEST_EXPONENT:
        return special.expit(np.subtract.outer(strengths, strengths))
    odds = np.exp(strengths)
    return odds[:, None] / np.add.outer(odds, odds)


def curvature(played: Floats, expected: Floats) -> Floats:
    """The information matrix of the strengths that give these chances."""
    weights = played * expected * (1 - expected)
    return np.diag(weights.sum(axis=1)) - weights


def fit_strengths(points: Floats, anchor: Floats, start: Floats) -> Floats:
    """Maximise the likelihood by Newton's method. `anchor` fixes what the data leave free."""
    played, strengths = points + points.T, start
    anchor = anchor + _LEAST_CURVATURE * np.eye(len(points))
    for _step in range(200):
        expected = chances(strengths)
        surplus = (points - played * expected).sum(axis=1)
        step = np.linalg.solve(curvature(played, expected) + anchor, surplus)
        largest = np.abs(step).max()
        if largest > 1:
            # Only gaps between systems that met must move slowly. A ladder's ends have far to go.
            step /= max(np.subtract.outer(step, step)[played > 0].max(initial=0) / 2, 1)
        strengths = strengths + step
        if largest < 1e-8:
            break
    return strengths
