"""Plain figures that count votes: majorities, content units, best and worst, raters fooled."""

import numpy as np
import pandas as pd

from evalhub.core.criteria import Criterion
from evalhub.protocols.questions.rank import VERDICT, VERDICTS
from evalhub.report.observations import Observations
from evalhub.report.schema.protocols import Verdicts


def _shares_of_yes(rows: pd.DataFrame, yes: pd.Series) -> pd.Series:
    return yes.groupby([rows["system"], rows["item_code"], rows["part"]], sort=False).mean()


def _majority_rate(rows: pd.DataFrame, yes: pd.Series) -> pd.Series:
    # An even vote counts half, so that an even number of raters does not lower the rate.
    majorities = (np.sign(_shares_of_yes(rows, yes) - 0.5) + 1) / 2
    return majorities.groupby(level="system").mean()


def majority(rows: pd.DataFrame) -> pd.Series:
    return _majority_rate(rows, rows["value"] > 0.5)


def ssa(rows: pd.DataFrame) -> pd.Series:
    """A rater's value is 0, ½ for sensible alone, or 1 for sensible and specific."""
    value = rows["value"]
    return (_majority_rate(rows, value > 0.25) + _majority_rate(rows, value > 0.75)) / 2


def lite_pyramid(rows: pd.DataFrame) -> pd.Series:
    present = _shares_of_yes(rows, rows["value"] > 0.5) > 0.5
    return present.groupby(level=["system", "item_code"]).mean().groupby(level="system").mean()


def best_worst(rows: pd.DataFrame) -> pd.Series:
    ranks = rows["value"]
    screen = ranks.groupby(rows["task_code"])
    best, worst = ranks == screen.transform("min"), ranks == screen.transform("max")
    return (best.astype(float) - worst).groupby(rows["system"]).mean()


def verdicts(observations: Observations, criterion: Criterion) -> Verdicts | None:
    rows = observations.counted(criterion).reindex(columns=["system", VERDICT])
    given = rows[rows[VERDICT].isin(list(VERDICTS))].groupby("system")[VERDICT]
    systems = {str(name): own.value_counts().sort_index().to_dict() for name, own in given}
    return {"systems": systems} if systems else None
