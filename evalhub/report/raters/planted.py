"""Whether raters marked the errors that were planted in degraded texts."""

import numpy as np
import pandas as pd

from evalhub.core.kinds import Kind
from evalhub.report.observations import Observations
from evalhub.stats.attention import known_answer_log_odds

_CHANCE = 0.1
_PRESUMED_EASE, _PRESUMED_ERRORS = 0.7, 5
# The same texts count by their scores already, and an attentive rater may score without marking.
# So marks can tip a verdict, but never make one.
_MOST_LOG_ODDS = np.log(10)


def checked_spans(observations: Observations) -> pd.DataFrame:
    """The rows whose marks were checked against known places, with `hit`."""
    rows = observations.rows
    cells = rows.get("spans_right", pd.Series(np.nan, rows.index))
    right = pd.to_numeric(cells, errors="coerce")
    return rows[right.notna()].assign(hit=right.dropna() > 0)


def planted_errors(observations: Observations) -> pd.DataFrame:
    """`rater_code` and `hit` for each planted error."""
    rows = checked_spans(observations)
    return rows[rows["kind"] == Kind.BAD_REFERENCE].drop_duplicates(["task_code", "unit_code"])


def planted_log_odds(planted: pd.DataFrame, size: int) -> np.ndarray:
    """Errors that the others overlook too count against nobody."""
    raters, hit = planted["rater_code"].to_numpy(), planted["hit"].to_numpy(dtype=bool)
    seen, found = np.bincount(raters, minlength=size), np.bincount(raters, hit, size)
    ease = (found.sum() - found + _PRESUMED_EASE * _PRESUMED_ERRORS) / (
        seen.sum() - seen + _PRESUMED_ERRORS
    )
    each = known_answer_log_odds(hit, np.full(len(hit), _CHANCE), ease[raters])
    return np.clip(np.bincount(raters, each, size), -_MOST_LOG_ODDS, _MOST_LOG_ODDS)
