"""The judges' answers, as a study's metrics."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from annotations.analysis.judges.running import judge_of
from annotations.analysis.models import ScoreColumn
from annotations.campaigns.models import Campaign
from evalhub.core.criteria import Criterion
from evalhub.core.design import JUDGE
from evalhub.core.study import METRIC_PREFIX, MetricScores
from evalhub.outbound.judge_settings import judge_entries
from evalhub.report.assisted.averaging import mean_answers
from evalhub.report.observations import LABEL_LEVELS, higher_merit_is_better, merit

Answers = Mapping[str, Sequence[Mapping[str, Any]]]
"""By criterion."""


def answers_in(column: ScoreColumn) -> Answers:
    reasons = column.data.get("reasons", {})
    return {
        criterion: [
            row | {"judge": column.name, "reason": reasons.get(str(row["task"]), "")}
            for row in rows
        ]
        for criterion, rows in column.data["answers"].items()
    }


def add_judges(
    campaign: Campaign, columns: Sequence[ScoreColumn], outputs: pd.DataFrame
) -> Iterator[MetricScores]:
    """Each judge's metrics and, once several have all answered, those of their mean."""
    entries = {entry.metric: judge_of(campaign, entry) for entry in judge_entries(campaign.spec)}
    criteria, each = campaign.protocol.criteria(), list(map(answers_in, columns))
    for column, answers in zip(columns, each, strict=True):
        about = column.name, column.signature, entries[column.name].settings.epsilon
        yield from _metrics(*about, criteria, answers, outputs)
    if len(columns) == len(entries) > 1:
        means = {c.name: mean_answers([one.get(c.name, ()) for one in each], c) for c in criteria}
        signature = f"mean:{'+'.join(entries)}"
        tolerance = min(judge.settings.epsilon for judge in entries.values())
        yield from _metrics(JUDGE, signature, tolerance, criteria, means, outputs)


def _metrics(
    judge: str,
    signature: str,
    tolerance: float,
    criteria: Sequence[Criterion],
    answers: Answers,
    outputs: pd.DataFrame,
) -> Iterator[MetricScores]:
    """One for each criterion that it answered. The first has the judge's plain name."""
    answered = [one for one in criteria if answers.get(one.name)]
    for criterion in answered:
        name = judge if criterion is answered[0] else f"{judge}:{criterion.name}"
        if criterion.level not in LABEL_LEVELS:
            rows = pd.DataFrame(answers[criterion.name]).rename(columns={"task": "task_code"})
            means = merit(rows, criterion).groupby(rows["output"]).mean()
            outputs[METRIC_PREFIX + name] = outputs["output"].map(means)
        yield MetricScores(
            name,
            higher_merit_is_better(criterion),
            signature,
            criterion=criterion.name,
            is_model_judge=True,
            answers=answers[criterion.name],
            tolerance=tolerance,
        )
