"""Whether a model judge could stand in for one of the raters."""

import numpy as np
import pandas as pd

from evalhub.core.criteria import Criterion
from evalhub.core.study import MetricScores
from evalhub.report.observations import LABEL_LEVELS, Observations, joint_codes
from evalhub.report.phrases import phrase
from evalhub.report.schema.metrics import ModelJudge
from evalhub.stats.alternative_annotator import (
    MIN_INSTANCES,
    MIN_RATERS,
    alternative_annotator_test,
)


def judge_verdict(
    observations: Observations, criterion: Criterion, judge: MetricScores
) -> ModelJudge:
    human, model = observations.answers(criterion), pd.DataFrame(list(judge.answers))
    keys = ["item", "output", "part"]
    result: ModelJudge = {
        "name": judge.name,
        "signature": judge.signature,
        "epsilon": judge.tolerance,
        "passed": None,
        "winning_rate": {"value": None},
        "raters": [],
    }
    if criterion.level == "rank":
        human, orders = _pairs(human, ["task_code", "rater_code", "rater"]), _pairs(model, ["task"])
        keys.append("output_other")
        verdicts = orders.groupby(keys)["value"]
        result["order_consistency"] = float((verdicts.nunique() == 1).mean())
        # Orders that contradict each other make a tie.
        model = np.sign(verdicts.sum()).reset_index()
    if criterion.level == "binary":
        model["value"] = model["value"].astype(float).round()
    nominal = criterion.level in (*LABEL_LEVELS, "rank", "binary")
    shared = human.drop_duplicates([*keys, "rater_code"]).merge(
        model.drop_duplicates(keys)[[*keys, "value"]], on=keys, suffixes=("", "_model")
    )
    kind = str if criterion.level in LABEL_LEVELS else float
    test = alternative_annotator_test(
        joint_codes(shared, *keys),
        shared["rater_code"].to_numpy(),
        shared["value"].to_numpy(kind),
        shared["value_model"].to_numpy(kind),
        nominal=nominal,
        epsilon=judge.tolerance,
    )
    if test is None:
        reason = phrase(
            "The test needs %(raters)s raters who each share %(least)s judgments with the model "
            "and with another rater.",
            raters=MIN_RATERS,
            least=MIN_INSTANCES,
        )
        return {**result, "winning_rate": {"value": None, "reason": reason}}
    names = dict(zip(shared["rater_code"], shared["rater"], strict=True))
    return {
        **result,
        "passed": test.passed,
        "winning_rate": {"value": test.winning_rate, "n": len(test.raters)},
        "advantage_probability": test.advantage_probability,
        "raters": [
            {
                "name": names[one.rater],
                "n": one.instances,
                "model_wins": one.model_wins,
                "rater_wins": one.rater_wins,
                "p": one.p,
                "replaceable": one.replaceable,
            }
            for one in test.raters
        ],
    }


def _pairs(rows: pd.DataFrame, screen: list[str]) -> pd.DataFrame:
    """Every two outputs on a screen, with `value` -1, 0 or 1 as the first ranks better or worse."""
    shared = ["item", "part", *screen]
    ranks = rows[[*shared, "output", "value"]]
    pairs = ranks.merge(ranks, on=shared, suffixes=("", "_other"))
    pairs = pairs[pairs["output"] < pairs["output_other"]]
    return pairs.assign(value=np.sign(pairs["value"] - pairs["value_other"]))
