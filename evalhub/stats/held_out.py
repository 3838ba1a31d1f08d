"""Small linear models whose every prediction comes from a fit that never saw its group."""

from typing import Any

import numpy as np
import scipy
from scipy.special import expit

FOLDS = 10
MIN_GROUPS = 2 * FOLDS
_PENALTIES = 10.0 ** np.arange(-3, 4)


def folds_of(groups: np.ndarray) -> np.ndarray:
    """Deal whole groups to folds, the same way every time."""
    index = np.unique(groups, return_inverse=True)[1]
    return np.random.default_rng(0).permutation(index.max() + 1)[index] % FOLDS


def held_out_ridge(
    features: np.ndarray, targets: np.ndarray, groups: np.ndarray, *, unpenalised: int = 0
) -> np.ndarray:
    """Predict every row; rows whose target is NaN are not trained on.

    Each fold's penalty is chosen on the other folds alone. The first `unpenalised` columns are
    all but spared it.
    """
    design = np.column_stack([np.ones(len(features)), features])
    is_known = ~np.isnan(targets)
    # Dealing the rated groups first keeps the folds even, however few they are.
    is_rated = np.isin(groups, groups[is_known])
    folds = np.zeros(len(groups), dtype=int)
    folds[is_rated] = folds_of(groups[is_rated])
    parts = [is_known & (folds == fold) for fold in range(FOLDS)]
    grams = np.array([design[part].T @ design[part] for part in parts])
    moments = np.array([design[part].T @ targets[part] for part in parts])
    share = np.where(np.arange(design.shape[1]) <= unpenalised, 0.0, is_known.sum())

    def fit(used: np.ndarray, penalty: float) -> np.ndarray:
        ridge = np.diag(penalty * share + 1e-6)
        return np.linalg.solve(grams[used].sum(axis=0) + ridge, moments[used].sum(axis=0))

    def error(others: np.ndarray, penalty: float) -> float:
        """The squared error, less a constant, as thirds of these folds are left out in turn."""
        total = 0.0
        for third in np.array_split(others, 3):
            weights = fit(np.setdiff1d(others, third), penalty)
            total += weights @ (grams[third].sum(axis=0) @ weights - 2 * moments[third].sum(axis=0))
        return total

    predictions = np.empty(len(design))
    for fold in range(FOLDS):
        others = np.delete(np.arange(FOLDS), fold)
        best = _PENALTIES[np.argmin([error(others, penalty) for penalty in _PENALTIES])]
        predictions[folds == fold] = design[folds == fold] @ fit(others, best)
    return predictions


def held_out_blend(scores: np.ndarray, targets: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Predict from several metrics' scores, a column each. A missing score counts as the mean."""
    masked = np.ma.masked_invalid(scores)
    standard = (masked - masked.mean(axis=0)) / masked.std(axis=0)
    return held_out_ridge(np.ma.filled(standard, 0.0), targets, groups)


def logistic_scores(train: Any, labels: np.ndarray, test: Any, penalty: float) -> np.ndarray:
    """Probabilities of the label 1, with both classes weighed alike. Features may be sparse."""
    counts = np.bincount(labels, minlength=2)
    balance = 0.5 / counts[labels]

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        slopes = weights[1:]
        logits = train @ slopes + weights[0]
        residuals = balance * (expit(logits) - labels)
        value = balance @ (np.logaddexp(0, logits) - labels * logits)
        gradient = np.concatenate([[residuals.sum()], train.T @ residuals + penalty * slopes])
        return value + penalty * slopes @ slopes / 2, gradient

    weights = scipy.optimize.minimize(
        loss, np.zeros(train.shape[1] + 1), jac=True, method="L-BFGS-B"
    ).x
    return expit(test @ weights[1:] + weights[0])
