"""The power of the default test for two systems, when the same raters judge both on each item."""

from dataclasses import dataclass

import numpy as np
from scipy import optimize, special

from evalhub.stats.ranking import SIGNIFICANCE


@dataclass(frozen=True)
class Variances:
    """The terms of the mixed model that do not cancel in a difference between systems."""

    output: float
    rater_system: float
    residual: float
    document_system: float = 0.0


@dataclass(frozen=True)
class StudySize:
    items: int
    raters: int
    raters_per_item: int
    systems: int = 2
    items_per_document: float = 1.0


def difference_error(variances: Variances, size: StudySize) -> tuple[float, float]:
    """The standard error of a difference, and Satterthwaite's degrees of freedom."""
    items, raters, each = size.items, size.raters, size.raters_per_item
    documents = max(items / size.items_per_document, 1.0)
    noise, outputs = variances.residual / (items * each), variances.output / items
    tastes, topics = variances.rater_system / raters, variances.document_system / documents
    total = noise + outputs + tastes + topics
    # Each source is known only through the mean square of its own levels, noise included.
    rater_square = tastes + noise + outputs * (1 / each - 1 / raters)
    document_square = topics + outputs + noise
    wobble = document_square**2 / max((documents if topics else items) - 1, 1)
    if tastes:
        wobble += rater_square**2 / max(raters - 1, 1)
    return float(np.sqrt(2 * total)), max((size.systems - 1) * total**2 / wobble, 1.0)


def power(difference: float, variances: Variances, size: StudySize) -> float:
    """The chance that the report shows a true difference, the right way round.

    With several systems this is the chance at Holm's first, strictest step.
    """
    error, df = difference_error(variances, size)
    pairs = size.systems * (size.systems - 1) / 2
    critical = special.stdtrit(df, 1 - SIGNIFICANCE / (2 * pairs))
    # The noncentral t, as an average over the estimated error; SciPy's gives NaN far out.
    spreads = np.sqrt(special.chdtri(df, (np.arange(400) + 0.5) / 400) / df)
    return float(special.ndtr(abs(difference) / error - critical * spreads).mean())


def detectable_difference(variances: Variances, size: StudySize, wanted_power: float) -> float:
    """The smallest difference that is shown with the wanted chance."""
    error = difference_error(variances, size)[0]
    return error * optimize.brentq(
        lambda errors: power(errors * error, variances, size) - wanted_power, 0, 1e7, xtol=1e-6
    )
