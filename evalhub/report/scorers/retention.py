"""The Shannon game's retention: how much of what nobody could guess a summary gives away."""

import numpy as np
import pandas as pd
from scipy import special

from evalhub.core.criteria import Criterion
from evalhub.protocols.questions.gaps import NO_SUMMARY
from evalhub.report.observations import Observations
from evalhub.report.schema.retention import Retained, Retention


def retention(observations: Observations, criterion: Criterion) -> Retention | None:
    rows = observations.counted(criterion)
    missed = (1 - rows["value"].astype(float)).groupby([rows["item"], rows["system"]]).mean()
    by_item = missed.unstack()
    if NO_SUMMARY not in by_item:
        return None
    blind = by_item.pop(NO_SUMMARY)
    return {"systems": {str(name): _retained(own, blind) for name, own in by_item.items()}}


def _retained(missed: pd.Series, blind: pd.Series) -> Retained:
    """A ratio of means over the items that have both, with its linearised interval."""
    both = missed.notna() & blind.notna()
    missed, blind, n = missed[both], blind[both], int(both.sum())
    if not blind.sum():
        return {"value": None, "low": None, "high": None, "n": n}
    ratio = missed.sum() / blind.sum()
    error = (missed - ratio * blind).std() / np.sqrt(n) / blind.mean()
    if not error > 1e-12:
        return {"value": 1 - ratio, "low": None, "high": None, "n": n}
    margin = special.stdtrit(n - 1, 0.975) * error
    return {
        "value": 1 - ratio,
        "low": 1 - ratio - margin,
        "high": min(1, 1 - ratio + margin),
        "n": n,
    }
