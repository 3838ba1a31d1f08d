"""The published tests of whether a rater notices degraded texts."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import scipy
from numpy.typing import ArrayLike
from scipy import special

from evalhub.core.i18n import _

PASS_LEVEL = 0.05


@dataclass(frozen=True)
class ControlTest:
    """One rater's one-sided test that degraded texts score lower."""

    n: int
    """The scores given to degraded texts."""
    drop: float | None
    """How much lower they were, on average."""
    p: float | None
    reason: str = ""

    @property
    def significant(self) -> bool | None:
        """WMT's pass. Its absence is no proof of carelessness: many careful raters miss it."""
        return None if self.p is None else self.p <= PASS_LEVEL


def paired_control_test(
    raters: ArrayLike, originals: ArrayLike, degraded: ArrayLike
) -> dict[Any, ControlTest]:
    """WMT's test for each rater: a paired t-test of degraded texts against their originals."""
    drops = pd.Series(np.asarray(originals, dtype=float) - np.asarray(degraded, dtype=float))
    summary = drops.groupby(np.asarray(raters)).agg(["count", "mean", "std"])
    summary = summary[summary["count"] > 0]
    t = summary["mean"] / (summary["std"] / np.sqrt(summary["count"]))
    summary["p"] = special.stdtr(summary["count"] - 1, -t)
    tests = {}
    for rater, n, drop, _spread, p in summary.itertuples():
        if n < 2:
            tests[rater] = ControlTest(n, drop, None, _("The test needs at least two pairs."))
        elif np.isnan(p):
            reason = _("Every degraded text got the same score as its original.")
            tests[rater] = ControlTest(n, drop, None, reason)
        else:
            tests[rater] = ControlTest(n, drop, p)
    return tests


def rank_sum_control_test(
    raters: ArrayLike, scores: ArrayLike, is_degraded: ArrayLike
) -> dict[Any, ControlTest]:
    """The test for controls without an original, such as a degraded chatbot (Ji et al. 2022).

    For each rater who met one: Mann-Whitney, its scores against all their other scores.
    """
    rows = pd.DataFrame(
        {"score": np.asarray(scores, dtype=float), "bad": np.asarray(is_degraded, dtype=bool)},
        index=np.asarray(raters),
    ).dropna()
    tests = {}
    for rater, own in rows.groupby(level=0):
        score, bad = own["score"].to_numpy(), own["bad"].to_numpy()
        if bad.all():
            reason = _("There are no ordinary scores to compare with.")
            tests[rater] = ControlTest(len(score), None, None, reason)
        elif bad.any():
            p = scipy.stats.mannwhitneyu(score[bad], score[~bad], alternative="less").pvalue
            drop = score[~bad].mean() - score[bad].mean()
            tests[rater] = ControlTest(int(bad.sum()), float(drop), float(p))
    return tests
