"""The inference of adaptive studies.

A campaign's job and its report both come here, so the dashboard and the paper cannot disagree.
"""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import cast

import pandas as pd

from evalhub import stats
from evalhub.core.criteria import Criterion
from evalhub.core.progress import Progress
from evalhub.core.study import Study
from evalhub.planning.allocation import Goal, Judgments, allocate, everything
from evalhub.planning.stopping import Verdict, decide, log_odds, raters_heard
from evalhub.report import ranking as default
from evalhub.report.assisted.combining import combine, gain
from evalhub.report.assisted.judge_view import JudgeView, metric_for
from evalhub.report.assisted.results import unused_variate
from evalhub.report.counts import one_row_each
from evalhub.report.diagnosis import each_rater_agrees
from evalhub.report.observations import (
    LABEL_LEVELS,
    Observations,
    bounds_of,
    higher_merit_is_better,
    joint_codes,
    merit,
)
from evalhub.report.pairs import screens
from evalhub.report.phrases import phrase
from evalhub.report.results import Results
from evalhub.report.schema import study as study_schema
from evalhub.report.schema.criterion import CriterionResult
from evalhub.report.set_aside import for_ranking
from evalhub.report.style import add_style_control
from evalhub.stats.ranking import Ranking

__all__ = ["NextStep", "add_adaptive_inference", "next_step"]

_NOT_FOR_WMT = phrase(
    "These judgments were allocated adaptively, and WMT's recipe does not allow for that: its "
    "tests overstate their confidence here. Use the default method."
)
_INFORMATIVE_ITEMS = phrase(
    "Items were chosen because the systems differ on them. That biases the scores and their "
    "gaps: report the order of the systems, and say that it holds for such items."
)


@dataclass(frozen=True)
class NextStep:
    verdict: Verdict
    systems: tuple[str, ...]
    pairs: tuple[tuple[str, str], ...]


def next_step(study: Study) -> NextStep:
    """Where an adaptive study stands on its first criterion, and what to ask next."""
    inference = _Inference(for_ranking(Observations(study)), study.design.criteria[0])
    verdict, names = inference.verdict(), inference.systems
    if verdict.is_final:
        return NextStep(verdict, (), ())
    wanted = everything(len(names))
    if len(inference.rows) and len(names) > 1:
        pairs = [(names.index(a), names.index(b)) for a, b in verdict.open_pairs]
        # Before there is a verdict, the allocator's own estimates say which pairs matter.
        still_open = None if verdict.state == "too_early" else pairs
        wanted = allocate(inference.judgments(), inference.goal, still_open)
    return NextStep(
        verdict,
        tuple(names[code] for code in wanted.systems),
        tuple((names[a], names[b]) for a, b in wanted.pairs),
    )


class _Inference:
    def __init__(self, observations: Observations, criterion: Criterion) -> None:
        self.observations, self.criterion, self.design = (
            observations,
            criterion,
            observations.design,
        )
        self.goal = cast(Goal, self.design.goal)
        self.rows = _asked_for(
            observations.counted(criterion), self.design.options.get("unasked", {})
        )
        named = {*observations.study.outputs["system"].unique(), *self.rows["system"].unique()}
        self.systems = sorted(named - {""})
        self.raters = raters_heard(self.judged()["rater_code"])
        self.judge = _control_variate(observations, criterion, self.rows)
        self.ranking = self._rank(self.rows)
        self.earlier = self._rank_when_stopped()

    def _rank_when_stopped(self) -> Ranking | None:
        """Answers that were under way at the stop must not undo what it rested on."""
        if not (stopped_at := self.design.options.get("stopped_at")):
            return None
        times = pd.to_datetime(self.rows["time"], utc=True, format="ISO8601", errors="coerce")
        before = times <= pd.Timestamp(stopped_at)
        return None if before.all() else self._rank(self.rows[before])

    def _rank(self, rows: pd.DataFrame) -> Ranking:
        if self.criterion.level == "rank":
            return _strengths(rows)
        if self.judge is None or rows.empty:
            return self.people_alone(rows)
        return combine(self.judge, rows).ranking

    def people_alone(self, rows: pd.DataFrame) -> Ranking:
        return default.rank(rows, self.criterion, replace(self.design, method="default"))

    def verdict(self) -> Verdict:
        negligible = self.design.options.get("negligible")
        if negligible and self.criterion.level == "rank":
            negligible = log_odds(negligible)
        return decide(
            self.ranking,
            self.goal,
            systems=self.systems,
            raters=self.raters,
            negligible=negligible,
            earlier=self.earlier,
            judgments=len(self.judged()),
        )

    def judged(self) -> pd.DataFrame:
        """A row for each judgment that was paid for."""
        return one_row_each(self.rows, self.criterion.level == "rank")

    def judgments(self) -> Judgments:
        compared = self.criterion.level == "rank"
        values = merit(self.rows, self.criterion).fillna(0.5).to_numpy()
        return Judgments(
            values=values if higher_merit_is_better(self.criterion) else -values,
            systems=pd.Index(self.systems).get_indexer(self.rows["system"]),
            items=screens(self.rows) if compared else joint_codes(self.rows, "item_code", "part"),
            raters=self.rows["rater_code"].to_numpy(),
            size=len(self.systems),
            compared=compared,
        )


def _asked_for(rows: pd.DataFrame, unasked: dict[str, list[str]]) -> pd.DataFrame:
    """Leave out a system where it was judged only because a served one wrote the same text.

    Those are the items on which the two tie, so counting them would pull it toward that one.
    """
    kept = rows["system"] != ""
    for system, items in unasked.items():
        kept &= (rows["system"] != system) | ~rows["item"].isin(items)
    return rows[kept]


def _strengths(rows: pd.DataFrame) -> Ranking:
    """Without the ties of shared outputs, which show even for pairs that are no longer served."""
    first, second, outcomes = stats.expand_rankings(screens(rows), rows["value"])
    outputs = rows["output_code"].to_numpy()
    differ = outputs[first] != outputs[second]
    firsts, seconds = rows.iloc[first[differ]], rows.iloc[second[differ]]
    return stats.bradley_terry(
        firsts["system"],
        seconds["system"],
        outcomes[differ],
        items=firsts["item_code"],
        raters=firsts["rater_code"],
    )


def _control_variate(
    observations: Observations, criterion: Criterion, rows: pd.DataFrame
) -> JudgeView | None:
    name = observations.design.options.get("control_variate")
    metric = metric_for(observations, criterion, name) if name else None
    if metric is None or criterion.level == "rank":
        return None
    judge = JudgeView(observations, criterion, metric)
    return judge if judge.covers(rows) else None


def add_adaptive_inference(report: Results, observations: Observations, progress: Progress) -> None:
    design = observations.design
    if not design.goal:
        return
    if design.method != "default":
        report.warnings += [_NOT_FOR_WMT]
        return
    for criterion in design.criteria:
        result = report.criteria[criterion.name]
        if criterion.level in LABEL_LEVELS or not result["systems"]:
            continue
        progress(phrase("Ranking systems"), 0, result["n"])
        inference = _Inference(observations, criterion)
        if inference.ranking.systems:
            _replace_ranking(result, inference)
        report.warnings += [text for text in _warnings(inference) if text not in report.warnings]
        if criterion == design.criteria[0]:
            report.sections["adaptive"] = {
                "budget": design.options.get("budget"),
                "negligible": design.options.get("negligible"),
                "informative_items": design.options.get("informative_items"),
                "goal": design.goal,
                "criterion": criterion.name,
                "judgments": len(inference.judged()),
                "verdict": cast(study_schema.Verdict, asdict(inference.verdict())),
            }


def _replace_ranking(result: CriterionResult, inference: _Inference) -> None:
    criterion, found = inference.criterion, inference.ranking
    if judge := inference.judge:
        both = combine(judge, inference.rows), inference.people_alone(inference.rows)
        result["control_variate"] = gain(judge, *both, result["n"])
    if result["method"]:
        bounds = None if criterion.level == "rank" else bounds_of(criterion)
        found = stats.always_valid(
            found, inference.raters, earlier=inference.earlier, bounds=bounds
        )
        result["method"] |= {
            "name": f"sequential_{result['method']['name']}",
            "description": _sequential_method(result),
        }
    default.replace_ranking(result, found, inference.rows, inference.observations, criterion)
    if result["comparisons"]:
        agrees = each_rater_agrees(inference.observations, criterion, result["systems"])
        result["each_rater_agrees"] = agrees
    over_looks = partial(stats.always_valid, raters=inference.raters)
    add_style_control(result, inference.observations, criterion, inference.rows, over_looks)


def _warnings(inference: _Inference) -> Iterator[str]:
    options = inference.design.options
    if options.get("informative_items"):
        yield _INFORMATIVE_ITEMS
    if options.get("control_variate") and inference.judge is None:
        yield unused_variate(options["control_variate"])


def _sequential_method(result: CriterionResult) -> str:
    if result["level"] == "rank":
        return phrase(
            "Scores are Bradley-Terry log-strengths, centred on 0 and fitted to every pair of "
            "different outputs on a screen, with errors that allow for %(sampling)s. "
            "Intervals are 95%% confidence sequences from a normal mixture, which hold "
            "however often the data are looked at. Their two-sided p-values are adjusted by "
            "Holm's method over all pairs of systems, at the 0.05 level.",
            sampling=default.sampled(result),
        )
    return phrase(
        "Scores are the system effects of a linear mixed model of the raw judgments, fitted by "
        "REML. Intervals are 95% confidence sequences from a normal mixture, which hold however "
        "often the data are looked at. Their two-sided p-values are adjusted by Holm's method "
        "over all pairs of systems, at the 0.05 level."
    )
