"""What a handful of raters can show about everyone else.

Satterthwaite's degrees of freedom trust the estimate of how far raters differ. Two or three raters
often agree by chance, the estimate is then 0, and a test goes on as if the items were all that
varied. So the part of a variance that is measured between raters keeps the raters' own degrees of
freedom, however small it is estimated to be.
"""

import numpy as np
from scipy import special

from evalhub.stats.codes import Floats
from evalhub.stats.ranking import SIGNIFICANCE

# With this many degrees of freedom among raters, Satterthwaite's test keeps its level unaided.
ENOUGH_FREEDOM = 9
_LEVEL = 1 - SIGNIFICANCE / 2


def rater_freedom(weights: Floats, times: Floats | float = 1.0) -> Floats:
    """Degrees of freedom among raters with these weights, a row each: one less than their number
    if all weigh alike, and fewer otherwise (Bell and McCaffrey's formula). A row stands for
    `times` raters.
    """
    weights = np.maximum(weights, 0)
    shares = np.minimum(weights / np.maximum((times * weights).sum(axis=0), 1e-300), 1 - 1e-9)
    leverage = shares**2 / (1 - shares)
    others = np.maximum((times * leverage).sum(axis=0) - leverage, 0)
    spread = (times * (shares**2 + leverage * others)).sum(axis=0)
    return np.maximum(1 / np.maximum(spread, 1e-12), 1)


def win_rate_freedom(freedom: Floats | float) -> Floats:
    """A rater's win rate cannot pass 100%, so a large lead leaves room for dissent on one side
    only. Three raters get a fifth of a degree of freedom more, so that winning nine comparisons in
    ten counts even if one of them gave every loss. Four need none.
    """
    return np.asarray(freedom + 0.2 * np.maximum(1 - np.abs(freedom - 2), 0))


def freedom_when_agreeing(freedom: Floats | float, noise_share: Floats | float = 1.0) -> Floats:
    """Raters' spread is never taken to be less than noise explains. Near that floor the estimate
    cannot be much too small, which is worth some degrees of freedom. Set by simulation.
    """
    return np.asarray(freedom * (1 + (freedom - 1) / 2 * noise_share ** (2 * freedom)))


def limited_df(
    df: Floats, variance: Floats, between_raters: Floats, noise: Floats, freedom: Floats
) -> Floats:
    """Lower `df` until the 95% margin is at least Banerjee's for the raters' part of `variance`.

    `between_raters` is that part, `noise` what it would be if raters had no tastes, and `freedom`
    the degrees of freedom that measure it.
    """
    share = np.clip(between_raters / np.maximum(variance, 1e-300), 0, 1)
    noise_share = np.clip(noise / np.maximum(between_raters, 1e-300), 0, 1)
    by_raters = special.stdtrit(freedom_when_agreeing(freedom, noise_share), _LEVEL)
    critical = np.sqrt(share * by_raters**2 + (1 - share) * special.ndtri(_LEVEL) ** 2)
    limited, wider = np.array(df, dtype=float), critical > special.stdtrit(df, _LEVEL)
    limited[wider] = np.maximum(special.stdtridf(_LEVEL, critical[wider]), 1)
    return limited
