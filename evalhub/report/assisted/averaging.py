"""Several model judges as one."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from evalhub.core.criteria import Criterion
from evalhub.report.observations import LABEL_LEVELS, joint_codes

Answers = Sequence[Mapping[str, Any]]
_SUBJECT = ["screen", "item", "output", "part"]


def mean_answers(judges: Sequence[Answers], criterion: Criterion) -> list[dict[str, Any]]:
    """The mean score or the commonest label; for comparisons, every judge's verdicts.

    Only screens that all of them answered count, so that a harsh judge's gaps favour nobody.
    """
    if not all(judges):
        return []
    rows = pd.concat(pd.DataFrame(list(own)).assign(judge_number=n) for n, own in enumerate(judges))
    rows = rows[rows.groupby("screen")["judge_number"].transform("nunique") == len(judges)]
    if criterion.level == "rank":
        rows = rows.assign(task=joint_codes(rows, "judge_number", "task"))
    elif criterion.level in LABEL_LEVELS:
        votes = rows.assign(
            votes=rows.groupby([*_SUBJECT, "value"])["judge_number"].transform("size")
        )
        rows = votes.sort_values("votes", ascending=False, kind="stable").drop_duplicates(_SUBJECT)
    else:
        means = rows.astype({"value": float}).groupby(_SUBJECT)["value"].transform("mean")
        rows = rows.assign(value=means.to_numpy()).drop_duplicates(_SUBJECT)
    kept = rows[[*_SUBJECT, "task", "position", "value"]].assign(is_mean=True)
    return list(kept.to_dict("records"))
