"""What a report is computed from: observations, outputs and the design."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from evalhub.core.design import METRIC_PREFIX as METRIC_PREFIX
from evalhub.core.design import OBSERVATION_COLUMNS as OBSERVATION_COLUMNS
from evalhub.core.design import OVERLOOKED as OVERLOOKED
from evalhub.core.design import UNFINISHED_CHANGE as UNFINISHED_CHANGE
from evalhub.core.design import Design as Design
from evalhub.core.kinds import Kind as Kind
from evalhub.core.leaderboard import Leaderboard

UNKNOWN_RATER = "unknown"
"""How the name starts of a rater whom a file does not name."""
RATERS_ARE_VOTES = "raters_are_votes"
"""The option of a design whose raters only number the votes on each output."""
SET_ASIDE = "set_aside"
"""The column that marks judgments which rank their system only once its new texts have theirs."""


KINDS = tuple(kind.value for kind in Kind)


@dataclass(frozen=True)
class MetricScores:
    """An automatic metric. Its segment scores are the column `metric:NAME` of the outputs."""

    name: str
    higher_is_better: bool = True
    signature: str = ""
    systems: Mapping[str, float] = field(default_factory=dict)
    """Corpus scores. Where they are absent, a system's score is the mean of its segments."""
    criterion: str = ""
    """The one criterion that it predicts, if it is not meant for all."""
    is_model_judge: bool = False
    answers: Sequence[Mapping[str, Any]] = ()
    """A model judge's answers: `item`, `output`, `part`, `task` and `value`, as in observations."""
    tolerance: float = 0.1
    """How far a model judge may trail a rater and still stand in for them."""
    leaderboard: Leaderboard | None = None
    """Worked out with the corpus scores, since resampling those takes the metric's own counts."""


@dataclass(frozen=True)
class Study:
    """Everything that a report depends on.

    `observations` comes from `observation_frame`. A shared output has a row for each system, all
    with one `output` id; a control's `output` is that of its original. Beyond the tags, optional
    columns are `document` (the cluster), `expected` (a known answer), `round` (the campaign that
    a reused judgment came from), `pasted`, and what a protocol keeps, such as `edit` or `spans`.

    `outputs` has a row for each item and system, judged or not: `item`, `system`, `output`, and
    as far as known `text`, `source`, `length`, `logprob`, tags and `metric:NAME` columns.
    """

    observations: pd.DataFrame
    design: Design
    outputs: pd.DataFrame = field(
        default_factory=lambda: pd.DataFrame(columns=["item", "system", "output"])
    )
    metrics: tuple[MetricScores, ...] = ()


def observation_frame(rows: pd.DataFrame | Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    """Give rows every observation column, in order, with defaults for what they lack.

    Ids and `time` (ISO 8601, UTC) are strings, empty where unknown; `seconds` and `position`
    (from 0) are floats, NaN where unknown. `output` defaults to one for each item and system.
    """
    given = rows if isinstance(rows, pd.DataFrame) else pd.DataFrame(list(rows))
    others = [name for name in given.columns if name not in OBSERVATION_COLUMNS]
    frame = given.reindex(columns=[*OBSERVATION_COLUMNS, *others]).reset_index(drop=True)
    defaults = {"criterion": "label", "kind": Kind.REAL.value}
    for name in ("item", "system", "rater", "criterion", "kind", "task", "output", "part", "time"):
        frame[name] = frame[name].astype("str").fillna(defaults.get(name, ""))
    unnamed = frame["output"] == ""
    if unnamed.any():
        frame.loc[unnamed, "output"] = (frame["item"] + "\x1f" + frame["system"])[unnamed]
    frame["excluded"] = frame["excluded"].eq(True)
    return frame.astype({"seconds": float, "position": float})
