"""Where in their traces agents first go wrong."""

import pandas as pd

from evalhub.core.criteria import Criterion
from evalhub.protocols.questions.steps import FIRST_WRONG_STEP, STEP_COUNT, WRONG_TOOL
from evalhub.report.observations import Observations, first_answers
from evalhub.report.schema.protocols import StepTally, WrongSteps
from evalhub.report.scorers.scorer import numbers_in


def wrong_steps(observations: Observations, criterion: Criterion) -> WrongSteps | None:
    wrong = numbers_in(observations.counted(criterion), FIRST_WRONG_STEP, STEP_COUNT)
    if wrong.empty:
        return None
    answers = numbers_in(first_answers(observations.answers(criterion)), FIRST_WRONG_STEP)
    return {
        "systems": {str(system): _tally(own) for system, own in wrong.groupby("system")},
        "pairs": _pairs(answers.groupby("unit_code").size()),
        "pairs_on_one_step": _pairs(answers.groupby(["unit_code", FIRST_WRONG_STEP]).size()),
    }


def _pairs(sizes: pd.Series) -> int:
    return int((sizes * (sizes - 1) // 2).sum())


def _tally(rows: pd.DataFrame) -> StepTally:
    tools = rows.reindex(columns=[WRONG_TOOL])[WRONG_TOOL].astype("str").fillna("")
    return {
        "n": len(rows),
        "median_step": rows[FIRST_WRONG_STEP].median(),
        "median_length": rows[STEP_COUNT].median(),
        "tools": tools.value_counts().sort_index().to_dict(),
    }
