"""Systems ranked by each metric, and for a shared task how well that foretold people."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from evalhub.core.leaderboard import Leaderboard
from evalhub.core.study import METRIC_PREFIX, MetricScores, Study
from evalhub.metrics import Scores, Segment
from evalhub.metrics.ranking import GivenErrors, GivenScores, leaderboard
from evalhub.report.metrics.comparison import correlation_figure
from evalhub.report.results import Results
from evalhub.report.schema.criterion import CriterionResult
from evalhub.report.schema.leaderboard import MetricAgainstPeople
from evalhub.stats.correlation import correlate

SHARED_TASK = "shared_task"
"""The option of a design that holds a task's `part`, `closed` and `leaderboards`."""


def add_leaderboards(report: Results, study: Study) -> None:
    task = study.design.options.get(SHARED_TASK)
    boards = task["leaderboards"] if task else list(_of_metrics(study))
    if boards := [board for board in boards if board["systems"]]:
        report.sections["leaderboards"] = boards
    if task and boards:
        people = next((one for one in report.criteria.values() if one["systems"]), None)
        report.sections["shared_task"] = {
            "part": task["part"],
            "closed": task["closed"],
            "criterion": people["name"] if people else None,
            "foretold": [_foretold(board, people) for board in boards] if people else [],
        }


def _of_metrics(study: Study) -> Iterator[Leaderboard]:
    for metric in study.metrics:
        if metric.leaderboard:
            yield metric.leaderboard
        # A judge's own intervals would leave out its bias, and a corpus score is no mean.
        elif not (metric.is_model_judge or metric.systems):
            yield from _of_means(study, metric)


def _of_means(study: Study, metric: MetricScores) -> Iterator[Leaderboard]:
    column = METRIC_PREFIX + metric.name
    if column not in study.outputs:
        return
    rows = study.outputs[np.isfinite(study.outputs[column].astype(float))]
    rows = rows[rows["system"] != ""]
    tags = [tag for tag in study.design.tags if tag in rows]
    texts = rows.reindex(columns=["item", "system", "document", *tags]).astype(object)
    segments = [
        Segment(
            "",
            item=item,
            system=system,
            document=document,
            tags=dict(zip(tags, values, strict=True)),
        )
        for item, system, document, *values in texts.where(pd.notna(texts), "").map(str).to_numpy()
    ]
    values = rows[column].astype(float).tolist()
    given = (GivenScores if metric.higher_is_better else GivenErrors)(metric.name)
    yield leaderboard(given, segments, Scores(values, {}, metric.signature, [], {}, values))


def _foretold(board: Leaderboard, people: CriterionResult) -> MetricAgainstPeople:
    by_metric = {
        one["name"]: one["score"] * (1 if board["higher_is_better"] else -1)
        for one in board["systems"]
    }
    sign = 1 if people["higher_is_better"] or people["level"] == "rank" else -1
    by_people = {
        one["name"]: sign * one["score"]
        for one in people["systems"]
        if one["score"] is not None and one["name"] in by_metric
    }
    alike = {
        frozenset((a, b)): np.sign(by_metric[a] - by_metric[b])
        == np.sign(by_people[a] - by_people[b])
        for a, b in combinations(by_people, 2)
    }
    tested = (
        frozenset((one["a"], one["b"])) for one in people["comparisons"] if one["significant"]
    )
    clear = [alike[pair] for pair in tested if pair in alike]
    sides = [by_metric[name] for name in by_people], list(by_people.values())
    return {
        "metric": board["metric"],
        "n_systems": len(by_people),
        "pairs": len(alike),
        "pairs_alike": sum(alike.values()),
        "clear_pairs": len(clear),
        "clear_pairs_alike": sum(clear),
        "pearson": correlation_figure(correlate(*sides, "pearson"), len(by_people)),
        "kendall": correlation_figure(correlate(*sides, "kendall"), len(by_people)),
    }
