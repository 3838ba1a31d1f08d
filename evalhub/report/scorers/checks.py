"""Which checks of a rubric each system fails."""

import pandas as pd

from evalhub.core.criteria import Criterion
from evalhub.protocols.parts import CHECK_WEIGHT
from evalhub.report.observations import Observations
from evalhub.report.schema.protocols import FailedCheck, FailedChecks
from evalhub.report.scorers.scorer import numbers_in

LISTED_FOR_EACH_SYSTEM = 10
_CHECK = ["statement", CHECK_WEIGHT]


def failed_checks(observations: Observations, criterion: Criterion) -> FailedChecks | None:
    """A check is failed by missing it, or by meeting it where its weight is negative."""
    rows = numbers_in(observations.counted(criterion), CHECK_WEIGHT)
    if rows.empty or "statement" not in rows:
        return None
    rows = rows.assign(failed=rows["value"].where(rows[CHECK_WEIGHT] < 0, 1 - rows["value"]))
    # Raters first, so that an output with more judgments weighs no more.
    outputs = rows.groupby(["system", "item", "part", *_CHECK], as_index=False)["failed"].mean()
    outputs["lost"] = outputs["failed"] * outputs[CHECK_WEIGHT].abs()
    lost = outputs.groupby(["system", *_CHECK], as_index=False)["lost"].sum()
    lost = lost[lost["lost"] > 0].sort_values("lost", ascending=False, kind="stable")
    listed = lost.groupby("system").head(LISTED_FOR_EACH_SYSTEM)[_CHECK].drop_duplicates()
    checks = [own for _check, own in listed.merge(outputs).groupby(_CHECK, sort=False)]
    checks.sort(key=lambda own: -own["lost"].sum())
    return {
        "systems": {
            str(system): {
                "missed": _mean(own.loc[own[CHECK_WEIGHT] > 0, "failed"]),
                "faults": _mean(own.loc[own[CHECK_WEIGHT] < 0, "failed"]),
                "n": len(own),
            }
            for system, own in outputs.groupby("system")
        },
        "checks": list(map(_check, checks)),
        "n_failed": len(lost.drop_duplicates(_CHECK)),
    }


def _mean(values: pd.Series) -> float | None:
    return values.mean() if len(values) else None


def _check(outputs: pd.DataFrame) -> FailedCheck:
    return {
        "text": outputs["statement"].iloc[0],
        "weight": outputs[CHECK_WEIGHT].iloc[0],
        "n_items": outputs["item"].nunique(),
        "first_item": outputs["item"].iloc[0],
        "failed": outputs.groupby("system")["failed"].mean().to_dict(),
    }
