"""Agreement between two raters at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy import sparse

from evalhub.core.i18n import _
from evalhub.errors import InputError
from evalhub.stats.agreement import (
    NO_OVERLAP,
    NO_VARIATION,
    Estimate,
    coefficient_interval,
    with_interval,
)
from evalhub.stats.codes import (
    Codes,
    Column,
    Factor,
    Floats,
    check_lengths,
    count,
    cross,
    encode,
    group_of,
    numbers,
    tally,
)

Weights = Literal["linear", "quadratic"] | None
# Kappa on a handful of items is biased towards 0, so such pairs stay out of the mean if they can.
_ENOUGH_SHARED = 10


@dataclass(frozen=True)
class _Kappas:
    """Cohen's κ for each two raters with an item in common, and the cells of their tables."""

    first: Codes
    second: Codes
    n: Floats
    values: Floats
    chance_of_differing: Floats
    cells: sparse.coo_array
    """Counts, with a row and a column for each rater and label."""
    cell_pairs: Codes
    influence: Floats
    """How much one more item in each cell moves its pair's κ."""


def cohen_kappa(
    items: Column, raters: Column, labels: Column, *, weights: Weights = None
) -> Estimate:
    """Cohen's κ; with more than two raters, its mean over pairs, weighted by shared items.

    `weights` makes a disagreement count by the gap between numeric labels, or by its square.
    """
    check_lengths(items, raters, labels)
    item, rater, label = encode(items).codes, encode(raters).codes, encode(labels)
    kappas = _kappas(item, rater, label, weights)
    defined = np.isfinite(kappas.values)
    if not defined.any():
        return Estimate(None, reason=_(NO_VARIATION if len(defined) else NO_OVERLAP))
    enough = min(_ENOUGH_SHARED, kappas.n[defined].max())
    if enough < 2:
        return Estimate(None, reason=_("No two raters have more than one item in common."))
    used = defined & (kappas.n >= enough)
    shares = np.where(used, kappas.n, 0) / kappas.n[used].sum()
    value = shares[used] @ kappas.values[used]

    cells = used[kappas.cell_pairs]
    where = kappas.cells.row[cells], kappas.cells.col[cells]
    pairs = kappas.cell_pairs[cells]
    # The imaginary part counts the pairs that an item enters, in the same look-up.
    entries = kappas.influence[cells] * shares[pairs] + 1j
    lookup = sparse.csr_array((entries, where), shape=kappas.cells.shape)
    answers = rater * label.size + label.codes
    by_item = np.zeros(count(item), dtype=complex)
    for first, second in row_pairs(item, answers):
        np.add.at(by_item, item[first], lookup[answers[first], answers[second]])
    n = int(np.count_nonzero(by_item.imag))
    variance = by_item.real @ by_item.real * n / max(n - 1, 1)
    return with_interval(value, variance, n, shares @ kappas.chance_of_differing)


def rater_pair_kappas(
    items: Column, raters: Column, labels: Column, *, weights: Weights = None
) -> pd.DataFrame:
    """Cohen's κ for each two raters who have one: `a`, `b`, `n`, `value`, `low`, `high`."""
    check_lengths(items, raters, labels)
    rater = encode(raters)
    kappas = _kappas(encode(items).codes, rater.codes, encode(labels), weights)
    squares = np.bincount(kappas.cell_pairs, kappas.cells.data * kappas.influence**2)
    variances = squares * kappas.n / np.maximum(kappas.n - 1, 1)
    interval = coefficient_interval(
        kappas.values, variances, kappas.n, np.maximum(kappas.chance_of_differing, 1e-9)
    )
    return _table(rater, kappas.first, kappas.second, kappas.n, kappas.values, *interval)


def rater_pair_correlations(items: Column, raters: Column, values: Column) -> pd.DataFrame:
    """Pearson's r for each two raters who have one: `a`, `b`, `n`, `value`, `low`, `high`."""
    check_lengths(items, raters, values)
    rater = encode(raters)
    item, who, scores = _one_score_each(encode(items).codes, rater.codes, numbers(values))
    seen, given, squared = (tally(item, who, scores**power) for power in range(3))
    shared = sparse.triu(seen.T @ seen, k=1).tocsr().sorted_indices().tocoo()
    a, b, n = shared.row, shared.col, shared.data
    if not len(n):
        return _table(rater, a, b, n, n, n, n)
    sums, squares = (given.T @ seen).tocsr(), (squared.T @ seen).tocsr()
    products = (given.T @ given).tocsr()[a, b]
    r = _pearson(n, sums[a, b], sums[b, a], squares[a, b], squares[b, a], products)
    z, margin = np.arctanh(r.clip(-1 + 1e-12, 1 - 1e-12)), 1.96 / np.sqrt(np.maximum(n - 3, 1e-9))
    return _table(rater, a, b, n, r, np.tanh(z - margin), np.tanh(z + margin))


def rater_correlations(items: Column, raters: Column, values: Column) -> dict[object, float | None]:
    """Each rater's Pearson correlation with the mean of the other raters of the same items.

    It is None with fewer than three such items, or where either side never varies.
    """
    check_lengths(items, raters, values)
    rater = encode(raters)
    item, who, scores = _one_score_each(encode(items).codes, rater.codes, numbers(values))
    others = np.bincount(item)[item] - 1
    rows = others > 0
    x, y = scores[rows], (np.bincount(item, scores)[item] - scores)[rows] / others[rows]
    sums = (np.bincount(who[rows], term, rater.size) for term in (None, x, y, x * x, y * y, x * y))
    return {
        name: None if np.isnan(r) else float(r)
        for name, r in zip(rater.names, _pearson(*sums), strict=True)
    }


def row_pairs(groups: Codes, within: Codes) -> Iterator[tuple[Codes, Codes]]:
    """Every two rows of one group, the one lower in `within` first, in batches of bounded size."""
    order = np.lexsort((within, groups))
    ends = np.cumsum(np.bincount(groups))[groups[order]]
    places, gap = np.arange(len(order)), 1
    while len(places := places[places + gap < ends[places]]):
        yield order[places], order[places + gap]
        gap += 1


def _kappas(items: Codes, raters: Codes, label: Factor, weights: Weights) -> _Kappas:
    size = max(label.size, 1)
    given = tally(items, raters * size + label.codes)
    cells = (given.T @ given).tocoo()
    above = cells.row // size < cells.col // size
    cells = sparse.coo_array((cells.data[above], (cells.row[above], cells.col[above])), cells.shape)
    (first, first_labels), (second, second_labels) = (
        divmod(cells.row, size),
        divmod(cells.col, size),
    )
    pairs = cross(first, second)
    n = np.bincount(pairs, cells.data).astype(float)
    shares = cells.data / n[pairs]
    first_shares = tally(pairs, first_labels, shares, label.size).toarray()
    second_shares = tally(pairs, second_labels, shares, label.size).toarray()
    cost = _costs(label, weights)
    first_costs, second_costs = second_shares @ cost, first_shares @ cost
    expected = (first_shares * first_costs).sum(axis=1)
    expected[expected < 1e-12] = np.nan
    cell_costs = cost[first_labels, second_labels]
    ratio = np.bincount(pairs, shares * cell_costs) / expected
    by_chance = first_costs[pairs, first_labels] + second_costs[pairs, second_labels]
    return _Kappas(
        first=group_of(pairs, first),
        second=group_of(pairs, second),
        n=n,
        values=1 - ratio,
        chance_of_differing=1 - (first_shares * second_shares).sum(axis=1),
        cells=cells,
        cell_pairs=pairs,
        influence=(ratio[pairs] * (by_chance - expected[pairs]) - cell_costs)
        / (expected * n)[pairs],
    )


def _costs(label: Factor, weights: Weights) -> Floats:
    if weights is None:
        return 1 - np.eye(label.size)
    if weights not in ("linear", "quadratic"):
        raise InputError(_("The weights must be linear or quadratic."))
    points = numbers(label.names)
    return np.abs(np.subtract.outer(points, points)) ** (1 if weights == "linear" else 2)


def _one_score_each(items: Codes, raters: Codes, values: Floats) -> tuple[Codes, Codes, Floats]:
    """Average a rater's repeats, and centre the scores so that sums of squares stay accurate."""
    cells = cross(items, raters)
    centred = values - values.sum() / max(len(values), 1)
    scores = np.bincount(cells, centred) / np.bincount(cells)
    return group_of(cells, items), group_of(cells, raters), scores


def _pearson(
    n: np.ndarray, x: np.ndarray, y: np.ndarray, xx: np.ndarray, yy: np.ndarray, xy: np.ndarray
) -> Floats:
    spread_x, spread_y = n * xx - x**2, n * yy - y**2
    defined = (n > 2) & (spread_x > 1e-10 * n * xx) & (spread_y > 1e-10 * n * yy)
    return np.clip(
        (n * xy - x * y) / np.sqrt(np.where(defined, spread_x * spread_y, np.nan)), -1, 1
    )


def _table(
    rater: Factor, a: Codes, b: Codes, n: Floats, value: Floats, low: Floats, high: Floats
) -> pd.DataFrame:
    columns = {"a": rater.names[a], "b": rater.names[b], "n": n.astype(int), "value": value}
    table = pd.DataFrame(columns | {"low": low, "high": high})
    return table[np.isfinite(value) & (n > 1)].reset_index(drop=True)
