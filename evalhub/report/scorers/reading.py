"""Reading time, adjusted for the text's length and for its reader."""

import numpy as np
import pandas as pd

from evalhub import stats
from evalhub.core.criteria import Criterion
from evalhub.report.observations import Observations
from evalhub.report.schema.protocols import Reading, ReadingTime
from evalhub.report.scorers.scorer import numbers_in


def _length_slope(rows: pd.DataFrame, log_seconds: pd.Series, log_length: pd.Series) -> float:
    """Fitted within readers and systems, so that neither passes for an effect of length."""
    columns = pd.get_dummies(rows["system_code"], dtype=float).assign(x=log_length, y=log_seconds)
    within = (columns - columns.groupby(rows["rater_code"]).transform("mean")).to_numpy()
    systems, both = within[:, :-2], within[:, -2:]
    length, seconds = (both - systems @ np.linalg.lstsq(systems, both)[0]).T
    # Where lengths do not vary, time is taken to be in proportion to length.
    return float(length @ seconds / (length @ length)) if length @ length > 1e-9 else 1.0


def adjusted_times(observations: Observations, criterion: Criterion) -> Reading | None:
    rows = numbers_in(observations.counted(criterion), "reading_seconds", "characters")
    rows = rows[(rows["reading_seconds"] > 0) & (rows["characters"] > 0)]
    if rows.empty:
        return None
    length = rows["characters"].median()
    log_seconds, log_length = np.log(rows["reading_seconds"]), np.log(rows["characters"] / length)
    slope = _length_slope(rows, log_seconds, log_length)
    ranking = stats.rank_scores(
        log_seconds - slope * log_length,
        rows["system"],
        rows["item_code"],
        rows["rater_code"],
        outputs=rows["unit_code"],
        higher_is_better=False,
    )
    medians = rows.groupby("system")["reading_seconds"].median()
    systems: list[ReadingTime] = [
        {
            "name": one.name,
            "n": one.n,
            "median": medians[one.name],
            "reason": one.reason or None,
            "seconds": np.exp(one.score),
            "low": None if one.low is None else np.exp(one.low),
            "high": None if one.high is None else np.exp(one.high),
        }
        for one in ranking.systems
    ]
    return {"characters": length, "slope": slope, "systems": systems}
