"""Bradley-Terry strengths with length and formatting held equal, as Chatbot Arena controls them."""

import math
from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np
from scipy import sparse, special

from evalhub.core.i18n import _
from evalhub.stats.codes import Codes, Column, Floats, count, cross, encode, indicator, tally
from evalhub.stats.few_raters import limited_df, win_rate_freedom
from evalhub.stats.pairs import Pairs
from evalhub.stats.ranking import Errors, Ranking, build_ranking, difference_variances

METHOD = "style_controlled_bradley_terry"
# FastChat adds this much of every squared parameter to the loss, with strengths in base 10.
_PENALTY = 0.25
_REFITTED_SHARE = 0.02


@dataclass(frozen=True)
class StyleControl:
    ranking: Ranking
    coefficients: Floats
    """In log-odds of winning, for one standard deviation of each feature. NaN if it is constant."""
    standard_errors: Floats


def style_controlled(
    firsts: Column,
    seconds: Column,
    outcomes: Column,
    first_counts: Floats,
    second_counts: Floats,
    *,
    items: Column,
    raters: Column,
) -> StyleControl:
    """The counts have a row for each comparison and a column for each feature, such as words."""
    pairs = Pairs.read(firsts, seconds, outcomes)
    size = len(pairs.names)
    features = (first_counts - second_counts) / (first_counts + second_counts + 1)
    # About 0, not the mean: which output a file names first must change nothing.
    spread = np.sqrt((features**2).mean(axis=0))
    varies = spread > 0
    sides = tally(np.arange(len(features)), pairs.first, width=size) - tally(
        np.arange(len(features)), pairs.second, width=size
    )
    design = sparse.hstack([sides, features[:, varies] / spread[varies]], format="csr")
    penalty = 2 * _PENALTY * np.append(np.full(size, math.log(10) ** -2), np.ones(varies.sum()))
    fit = _Fit(design, pairs.outcomes, penalty)
    errors, covariance = _errors(fit, pairs, encode(items).codes, encode(raters).codes)
    counts = pairs.played().sum(axis=1).astype(np.intp)
    coefficients, standard_errors = np.full((2, len(spread)), np.nan)
    coefficients[varies] = fit.parameters[size:]
    standard_errors[varies] = np.sqrt(covariance.diagonal()[size:])
    ranking = build_ranking(METHOD, pairs.names, fit.parameters[:size], counts, errors)
    return StyleControl(ranking, coefficients, standard_errors)


class _Fit:
    """Penalised logistic regression by Newton's method."""

    def __init__(self, design: sparse.csr_array, outcomes: Floats, penalty: Floats) -> None:
        self.design, self.parameters = design, np.zeros(len(penalty))
        for _step in range(200):
            expected = special.expit(design @ self.parameters)
            self.surprise, self.weights = outcomes - expected, expected * (1 - expected)
            self.information = self._curvature(slice(None)) + np.diag(penalty)
            slope = design.T @ self.surprise - penalty * self.parameters
            step = np.linalg.solve(self.information, slope)
            self.parameters = self.parameters + step / max(np.abs(step).max(), 1)
            if np.abs(step).max() < 1e-8:
                break
        self.inverse = np.linalg.inv(self.information)

    def _curvature(self, rows: slice | Codes) -> Floats:
        part = self.design[rows]
        return np.asarray((part.T @ (part * self.weights[rows, None])).toarray())

    def jackknife(self, groups: Codes) -> Floats:
        """The parameters' covariance, from one Newton step without each group."""
        sums = sparse.csr_array(indicator(groups) @ (self.design * self.surprise[:, None]))
        is_large = np.bincount(groups) > _REFITTED_SHARE * len(groups)
        small = sums[np.flatnonzero(~is_large)]
        covariance = self.inverse @ (small.T @ small).toarray() @ self.inverse
        for group in np.flatnonzero(is_large):
            left = self.information - self._curvature(np.flatnonzero(groups == group))
            shift = np.linalg.solve(left, sums[[group]].toarray()[0])
            covariance += np.outer(shift, shift)
        return np.asarray(covariance * (1 - 1 / count(groups)))


def _errors(fit: _Fit, pairs: Pairs, items: Codes, raters: Codes) -> tuple[Errors, Floats]:
    size = len(pairs.names)
    centring = np.eye(size) - 1 / size

    def of_strengths(covariance: Floats) -> Floats:
        return difference_variances(centring @ covariance[:size, :size] @ centring)

    # This floor also widens the intervals where a system's style cannot be told from the system.
    independent = fit.inverse * (1 - (pairs.outcomes == 0.5).sum() / (len(items) + 1))
    over_items = fit.jackknife(items)
    by_item = np.maximum(of_strengths(over_items), of_strengths(independent))
    item_counts, rater_counts = (pairs.seen_by_fewer(groups) for groups in (items, raters))
    linked, reasons = sparse.csgraph.connected_components(pairs.played(), directed=False)[1], {}
    for a, b in combinations_with_replacement(range(size), 2):
        if linked[a] != linked[b]:
            reasons[a, b] = _("The systems never met, either directly or through other systems.")
        elif item_counts[a, b] < 2:
            reasons[a, b] = _("An interval needs judgments of at least two items for a system.")
    fixed = Errors(by_item, np.maximum(item_counts - 1, 1), reasons)
    variance, df = fixed.variance, fixed.df
    if raters.any():
        by_both = of_strengths(fit.jackknife(cross(raters, items)))
        tastes = np.maximum(of_strengths(fit.jackknife(raters)) - by_both, 0)
        noise, variance = np.maximum(by_both, of_strengths(independent)), by_item + tastes
        freedom = win_rate_freedom(np.maximum(rater_counts - 1, 1))
        df = limited_df(df, variance, noise + tastes, noise, freedom)
    errors = Errors(variance, df, reasons, these_raters=fixed)
    return errors, np.maximum(over_items, independent)
