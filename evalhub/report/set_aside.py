"""Judgments that do not rank a system yet, since its changed outputs still wait for people."""

from dataclasses import replace

import pandas as pd

from evalhub.core.phrases import phrase
from evalhub.core.study import OVERLOOKED, SET_ASIDE, UNFINISHED_CHANGE
from evalhub.report.numbers import count
from evalhub.report.observations import LABEL_LEVELS, Observations, bounds_of
from evalhub.report.results import Results


def for_ranking(observations: Observations) -> Observations:
    """Agreement, gold and the checks of raters keep every judgment."""
    study = observations.study
    if not (is_aside := _is_set_aside(study.observations)).any():
        return observations
    rows = study.observations[~is_aside]
    compared = [one.name for one in study.design.criteria if one.level == "rank"]
    rivals = rows.groupby(["task", "criterion", "part"])["output"].transform("nunique") - 1
    is_left_alone = rows["criterion"].isin(compared) & (rivals == 0)
    is_left_alone &= rows["task"].isin(study.observations.loc[is_aside, "task"])
    return Observations(replace(study, observations=rows[~is_left_alone]))


def _is_set_aside(rows: pd.DataFrame) -> pd.Series:
    if SET_ASIDE not in rows:
        return pd.Series(False, rows.index)
    return rows[SET_ASIDE].astype("str").str.lower().isin(["true", "1", "1.0"])


def add_set_aside(report: Results, observations: Observations) -> None:
    if observations.design.options.get(UNFINISHED_CHANGE):
        report.sections["unfinished_change"] = True
    if SET_ASIDE in observations.rows:
        rows = observations.rows[observations.is_counted & _is_set_aside(observations.rows)]
        tasks = rows.groupby("system")["task_code"].nunique()
        if counts := {str(system): int(n) for system, n in tasks.items()}:
            report.sections["set_aside"] = counts
            report.warnings[:0] = [_warning(system, n) for system, n in counts.items()]
    if not (shares := observations.design.options.get(OVERLOOKED)):
        return
    for criterion in observations.design.criteria:
        if criterion.level not in LABEL_LEVELS:
            values, (low, high) = observations.counted(criterion)["value"], bounds_of(criterion)
            span = high - low if high - low < float("inf") else values.max() - values.min()
            report.criteria[criterion.name]["unjudged_changes"] = {
                system: share * (1 if criterion.level == "rank" else span)
                for system, share in shares.items()
                if len(values)
            }


def _warning(system: str, tasks: int) -> str:
    return phrase(
        "Outputs have changed. So that %(system)s is not ranked mostly on older texts, some of its "
        "judgments (%(count)s) are set aside. They count again as people judge more of the "
        "changed outputs.",
        system=system,
        count=count(tasks),
    )
