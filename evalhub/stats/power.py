"""The power of the default test for two systems, when the same raters judge both on each item."""

from dataclasses import dataclass

import numpy as np
import scipy
from scipy import special

from evalhub.stats.codes import Floats
from evalhub.stats.few_raters import ENOUGH_FREEDOM, freedom_when_agreeing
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
    these_raters: bool = False
    """Whether the question is only what these raters would say on other items."""
    pooled: bool = True
    """Whether all systems measure one variance of tastes, as in the model of scores."""


@dataclass(frozen=True)
class _Error:
    """A difference's variance: all of it, what shows between raters, and their tastes alone."""

    total: float
    between_raters: float
    tastes: float
    df: float


def _error(variances: Variances, size: StudySize) -> _Error:
    items, raters, each = size.items, size.raters, size.raters_per_item
    documents = max(items / size.items_per_document, 1.0)
    noise, outputs = variances.residual / (items * each), variances.output / items
    tastes = 0.0 if size.these_raters else variances.rater_system / raters
    topics = variances.document_system / documents
    total = noise + outputs + tastes + topics
    # Each source is known only through the mean square of its own levels, noise included.
    rater_square = tastes + noise + outputs * (raters - each) / (each * max(raters - 1, 1))
    document_square = topics + outputs + noise
    wobble = document_square**2 / max((documents if topics else items) - 1, 1)
    if tastes:
        wobble += rater_square**2 / max(raters - 1, 1)
    df = max((size.systems - 1) * total**2 / wobble, 1.0)
    return _Error(2 * total, 2 * rater_square, 2 * tastes, df)


def power(difference: float, variances: Variances, size: StudySize) -> float:
    """The chance that the report shows a true difference, the right way round.

    With several systems this is the chance at Holm's first, strictest step.
    """
    error, level = _error(variances, size), 1 - SIGNIFICANCE / (size.systems * (size.systems - 1))
    freedom = max(size.raters - 1, 1) * (size.systems - 1 if size.pooled else 1)
    # An average over the estimated error, since SciPy's noncentral t gives NaN far out.
    if error.tastes and freedom < ENOUGH_FREEDOM:
        noise = error.between_raters - error.tastes
        seen = np.maximum(error.between_raters * _estimates(freedom), noise)
        by_raters = special.stdtrit(freedom_when_agreeing(freedom, noise / seen), level)
        rest = special.ndtri(level) ** 2 * (error.total - error.between_raters)
        margins = np.sqrt(by_raters**2 * seen + rest)
    else:
        margins = special.stdtrit(error.df, level) * np.sqrt(error.total * _estimates(error.df))
    return float(special.ndtr((abs(difference) - margins) / np.sqrt(error.total)).mean())


def _estimates(df: float) -> Floats:
    """Equally likely estimates of a variance of 1."""
    return special.chdtri(df, (np.arange(400) + 0.5) / 400) / df


def detectable_difference(variances: Variances, size: StudySize, wanted_power: float) -> float:
    """The smallest difference that is shown with the wanted chance."""
    error = _error(variances, size).total ** 0.5
    return error * scipy.optimize.brentq(
        lambda errors: power(errors * error, variances, size) - wanted_power, 0, 1e7, xtol=1e-6
    )
