"""How far raters agree beyond chance, over any number of ratings an item.

Intervals come from the jackknife over items, in closed form, so they need no seed.
"""

from dataclasses import dataclass
from typing import Literal

import krippendorff
import numpy as np
import pandas as pd
from scipy import special

from evalhub.core.i18n import _, gettext_noop
from evalhub.errors import InputError
from evalhub.stats.codes import Codes, Column, Floats, check_lengths, cross, encode, numbers, tally

Level = Literal["nominal", "ordinal", "interval"]
NO_OVERLAP = gettext_noop("No item was judged by two raters.")
NO_REPEATS = gettext_noop("No rater judged anything twice.")
NO_VARIATION = gettext_noop("All the ratings are the same, so chance agreement is already perfect.")
# The `krippendorff` package holds units × values² numbers, three times over: 2.4 GB for 10,000
# units on 0-100. Past this many, α comes from the sums that its interval needs anyway.
_MOST_CELLS = 2_000_000
_BANDS = (
    (0.4, gettext_noop("fair")),
    (0.6, gettext_noop("moderate")),
    (0.8, gettext_noop("substantial")),
)


@dataclass(frozen=True)
class Estimate:
    """A figure with its 95% interval, from `n` items. `reason` explains whatever is None."""

    value: float | None
    low: float | None = None
    high: float | None = None
    n: int = 0
    reason: str = ""


def agreement_band(value: float) -> str:
    """Landis and Koch's word for a coefficient, in English; `_` translates it."""
    if value < 0.2:
        return gettext_noop("slight")
    return next((band for top, band in _BANDS if value <= top), gettext_noop("almost perfect"))


def krippendorff_alpha(
    items: Column, values: Column, level: Level = "nominal", *, within_raters: Column | None = None
) -> Estimate:
    """Krippendorff's α. Given `within_raters`, it compares each rater with their own repeats."""
    check_lengths(items, values, within_raters)
    units, rows = _pairable(items, within_raters)
    if not rows.any():
        return Estimate(None, reason=_(NO_OVERLAP if within_raters is None else NO_REPEATS))
    sizes = np.bincount(units)
    points = _points(values, level, rows)
    if np.ptp(points) == 0:
        return Estimate(None, n=len(sizes), reason=_(NO_VARIATION))
    inside, towards_all = _distances(units, points, level)
    observed = inside / (sizes - 1)
    ratings, expected = sizes.sum(), towards_all.sum()
    distinct, codes = np.unique(points, return_inverse=True)
    if level != "interval" and len(sizes) * len(distinct) ** 2 <= _MOST_CELLS:
        counts = tally(units, codes).toarray().astype(int)
        value = krippendorff.alpha(value_counts=counts, level_of_measurement=level)
    else:
        value = 1 - (ratings - 1) * observed.sum() / expected
    without_each = 1 - _ratio(
        (ratings - sizes - 1) * (observed.sum() - observed), expected - 2 * towards_all + inside
    )
    return with_interval(value, _jackknife(without_each), len(sizes), _chance_of_differing(points))


def fleiss_kappa(items: Column, labels: Column, *, within_raters: Column | None = None) -> Estimate:
    """Fleiss' κ, each item with two or more ratings counting alike.

    Given `within_raters`, it compares each rater with their own repeats.
    """
    check_lengths(items, labels, within_raters)
    units, rows = _pairable(items, within_raters)
    if not rows.any():
        return Estimate(None, reason=_(NO_OVERLAP if within_raters is None else NO_REPEATS))
    sizes, classes = np.bincount(units), encode(labels).codes[rows]
    n = len(sizes)
    if np.ptp(classes) == 0:
        return Estimate(None, n=n, reason=_(NO_VARIATION))
    counts = tally(units, classes)
    squares = counts.power(2).sum(axis=1)
    observed = (sizes**2 - squares) / (sizes * (sizes - 1))
    shares = (1 / sizes) @ counts
    expected = n**2 - shares @ shares
    own = n - counts @ shares / sizes
    without_each = 1 - _ratio(
        (n - 1) * (observed.sum() - observed), expected - 2 * own + 1 - squares / sizes**2
    )
    value = 1 - n * observed.sum() / expected
    return with_interval(value, _jackknife(without_each), n, expected / n**2)


def disagreement(items: Column, values: Column, level: Level = "nominal") -> pd.DataFrame:
    """`item`, `n` and `disagreement` of each item with two or more ratings, most disputed first.

    For labels it is the share of rating pairs that differ; for numbers, the standard deviation.
    """
    check_lengths(items, values)
    item = encode(items)
    units, rows = _pairable(item.codes, None)
    if not rows.any():
        return pd.DataFrame(columns=["item", "n", "disagreement"])
    level = "nominal" if level == "nominal" else "interval"
    sizes = np.bincount(units)
    mean = _distances(units, _points(values, level, rows), level)[0] / (sizes * (sizes - 1))
    table = pd.DataFrame(
        {
            "item": item.names[np.unique(item.codes[rows])],
            "n": sizes,
            "disagreement": np.round(mean if level == "nominal" else np.sqrt(mean / 2), 10),
        }
    )
    return table.sort_values(["disagreement", "n"], ascending=False, ignore_index=True)


def with_interval(value: float, variance: float, n: int, chance_of_differing: float) -> Estimate:
    """Give a coefficient from `n` items its interval, where it can have one."""
    if n < 3 or not np.isfinite(variance):
        return Estimate(float(value), n=n, reason=_("Too few items vary to give an interval."))
    low, high = coefficient_interval(*np.array([[value], [variance], [n], [chance_of_differing]]))
    return Estimate(float(value), float(low[0]), float(high[0]), n)


def coefficient_interval(
    values: Floats, variances: Floats, n: Floats, chance_of_differing: Floats
) -> tuple[Floats, Floats]:
    """t intervals on Fisher's z scale, which respects the ceiling of 1."""
    inside = np.clip(values, -1 + 1e-9, 1 - 1e-9)
    margin = special.stdtrit(n - 1, 0.975) * np.sqrt(variances) / (1 - inside**2)
    low, high = np.tanh(np.arctanh(inside) - margin), np.tanh(np.arctanh(inside) + margin)
    # Perfect agreement has no spread. Bound the rate of disagreement that n items could miss.
    missed = 1 - (1 - 0.025 ** (1 / n)) / chance_of_differing
    low = np.where(values > 1 - 1e-9, np.maximum(missed, -1), low)
    return np.minimum(low, values), np.maximum(high, values)


def _pairable(items: Column, raters: Column | None) -> tuple[Codes, np.ndarray]:
    """The unit of each rating that has a partner, and which rows those are."""
    units = encode(items).codes
    if raters is not None:
        units = cross(units, encode(raters).codes)
    rows = np.bincount(units)[units] > 1
    return cross(units[rows]), rows


def _points(values: Column, level: Level, rows: np.ndarray) -> np.ndarray:
    if level == "nominal":
        return encode(values).codes[rows]
    if level == "interval":
        return numbers(values)[rows]
    if level == "ordinal":
        # Krippendorff's ordinal distance is the squared gap between mid-ranks.
        return pd.Series(numbers(values)[rows]).rank().to_numpy()
    raise InputError(_("The level must be nominal, ordinal or interval."))


def _distances(units: Codes, points: np.ndarray, level: Level) -> tuple[np.ndarray, ...]:
    """For each unit, summed distances from its ratings to each other, and to all ratings."""
    sizes = np.bincount(units)
    if level == "nominal":
        counts = tally(units, points)
        inside = sizes**2 - counts.power(2).sum(axis=1)
        return inside, sizes * len(points) - counts @ counts.sum(axis=0)
    centred = points - points.mean()
    means = np.bincount(units, centred) / sizes
    inside = 2 * sizes * np.bincount(units, (centred - means[units]) ** 2)
    return inside, len(points) * np.bincount(units, centred**2) + sizes * (centred @ centred)


def _chance_of_differing(points: np.ndarray) -> float:
    return 1 - float((pd.Series(points).value_counts(normalize=True) ** 2).sum())


def _ratio(top: Floats, bottom: Floats) -> Floats:
    """NaN where leaving an item out leaves no variation."""
    return top / np.where(bottom > 1e-9 * max(bottom.max(), 1e-3), bottom, np.nan)


def _jackknife(without_each: Floats) -> float:
    return float((len(without_each) - 1) * without_each.var())
