"""A metric's scores beside people's, both turned so that higher is better."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from evalhub.core.criteria import Criterion
from evalhub.core.study import METRIC_PREFIX, MetricScores, Study
from evalhub.report.observations import Observations, codes, higher_merit_is_better
from evalhub.report.schema.criterion import CriterionResult
from evalhub.stats.metric_accuracy import ItemPairs


def system_scores(study: Study, metric: MetricScores) -> dict[str, float]:
    """Corpus scores where the metric has them; otherwise the mean over a system's outputs."""
    column = METRIC_PREFIX + metric.name
    means = {}
    if column in study.outputs:
        by_system = study.outputs[column].astype(float).groupby(study.outputs["system"])
        means = by_system.mean().dropna().to_dict()
    return means | dict(metric.systems)


def judged_outputs(observations: Observations, criterion: Criterion) -> pd.DataFrame:
    """Each judged output's `human` score, with its text, tags and metric scores."""
    judged = observations.output_scores(criterion).rename(columns={"score": "human"})
    outputs = observations.study.outputs
    keys = ["item", "system"]
    if outputs.duplicated(keys).any():
        keys.append("output")
    for known in (outputs, observations.counted(criterion)):
        wanted = [
            name
            for name in known.columns
            if name not in judged
            and (
                name in ("text", "length", *observations.design.tags)
                or name.startswith(METRIC_PREFIX)
            )
        ]
        if wanted:
            judged = judged.merge(known[keys + wanted].drop_duplicates(keys), on=keys, how="left")
    if "length" not in judged and "text" in judged:
        judged["length"] = judged["text"].str.len()
    return judged


@dataclass(frozen=True)
class Paired:
    """One metric against one criterion. `rows` are the judged outputs that the metric scored."""

    scores: MetricScores
    rows: pd.DataFrame
    metric_sign: int
    human_sign: int
    systems: pd.DataFrame
    """`metric` and `human` by system, already turned."""

    @cached_property
    def metric(self) -> np.ndarray:
        return self.metric_sign * self.rows[METRIC_PREFIX + self.scores.name].to_numpy(float)

    @cached_property
    def human(self) -> np.ndarray:
        # Means of the same ratings, added in another order, must tie.
        return self.human_sign * self.rows["human"].to_numpy(float).round(12)

    @cached_property
    def items(self) -> np.ndarray:
        return codes(self.rows["item"])

    @cached_property
    def pairs(self) -> ItemPairs:
        return ItemPairs(self.metric, self.human, self.items)


def pair_up(
    study: Study,
    metric: MetricScores,
    criterion: Criterion,
    judged: pd.DataFrame,
    ranking: CriterionResult,
) -> Paired:
    column = METRIC_PREFIX + metric.name
    rows = judged if column in judged else judged.assign(**{column: np.nan})
    metric_sign = 1 if metric.higher_is_better else -1
    human_sign = 1 if higher_merit_is_better(criterion) else -1
    human = pd.Series({row["name"]: row["score"] for row in ranking["systems"]}, dtype=float)
    if len(human) and human.notna().all():
        human *= 1 if ranking["higher_is_better"] or criterion.level == "rank" else -1
    else:
        human = human_sign * judged.groupby("system")["human"].mean()
    by_metric = metric_sign * pd.Series(system_scores(study, metric), dtype=float)
    systems = pd.DataFrame({"metric": by_metric, "human": human}).dropna().sort_index()
    scored = np.isfinite(rows[column].to_numpy(float))
    return Paired(metric, rows[scored], metric_sign, human_sign, systems)
