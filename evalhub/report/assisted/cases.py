"""A judge's answers beside people's: a row for each output, or pair, that both have judged."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from evalhub.core.criteria import Criterion
from evalhub.report.observations import LABEL_LEVELS, Observations

KEYS = ["item", "part", "output", "other"]
_MODEL_COLUMNS = ["item", "part", "output", "task", "position", "value", "reason"]


def cases_of(
    observations: Observations, criterion: Criterion, answers: Sequence[Mapping[str, Any]]
) -> pd.DataFrame:
    """`people` and `judge` are means, or the commonest labels. For a pair they are the share of
    wins of `output` over `other`. `task` is the most typical person's, and `was_second` says where
    `output` stood when the judge gave its `reason`.
    """
    human = observations.answers(criterion).assign(screen=lambda rows: rows["task_code"])
    people = _typical(_subjects(human, criterion), criterion)[[*KEYS, "centre", "task"]]
    judge = _typical(verdicts(answers, criterion), criterion)
    was_second = judge["position"] > judge.get("position_other", np.inf)
    judge = judge[[*KEYS, "centre", "reason"]].assign(was_second=was_second)
    cases = people.rename(columns={"centre": "people"}).merge(
        judge.rename(columns={"centre": "judge"}), on=KEYS
    )
    clusters = cases["item"].map(clusters_by_item(observations))
    return cases.assign(cluster=clusters).sort_values(KEYS, ignore_index=True)


def verdicts(answers: Sequence[Mapping[str, Any]], criterion: Criterion) -> pd.DataFrame:
    rows = pd.DataFrame(list(answers), columns=_MODEL_COLUMNS)
    kinds = {"value": "str" if criterion.level in LABEL_LEVELS else float, "position": float}
    rows = rows.astype(kinds | dict.fromkeys(["item", "part", "output", "reason"], "str"))
    return _subjects(rows.assign(screen=rows["task"]).fillna({"reason": ""}), criterion)


def clusters_by_item(observations: Observations) -> pd.Series:
    """Each judged item's document, or else itself."""
    rows = observations.rows[observations.is_counted].drop_duplicates("item").set_index("item")
    own = pd.Series(rows.index, rows.index)
    documents = rows["document"].astype("str").fillna("") if "document" in rows else own
    return documents.mask(documents == "", own) if documents.nunique() > 1 else own


def _subjects(rows: pd.DataFrame, criterion: Criterion) -> pd.DataFrame:
    if criterion.level != "rank":
        return rows.assign(other="")
    screen = ["item", "part", "screen"]
    rivals = rows[[*screen, "output", "value", "position"]].rename(columns={"output": "other"})
    own = rows.filter([*screen, "output", "value", "position", "task", "reason"])
    pairs = own.merge(rivals, on=screen, suffixes=("", "_other"))
    pairs = pairs[pairs["output"] < pairs["other"]]
    return pairs.assign(value=(1 - np.sign(pairs["value"] - pairs["value_other"])) / 2)


def _typical(rows: pd.DataFrame, criterion: Criterion) -> pd.DataFrame:
    """For each subject the row that is nearest the `centre` of all."""
    if criterion.level in LABEL_LEVELS:
        votes = rows.groupby([*KEYS, "value"])["value"].transform("size")
        rows = rows.assign(centre=rows["value"], distance=-votes)
    else:
        centre = rows.groupby(KEYS)["value"].transform("mean")
        rows = rows.assign(centre=centre, distance=(rows["value"] - centre).abs())
    return rows.sort_values("distance", kind="stable").drop_duplicates(KEYS)
