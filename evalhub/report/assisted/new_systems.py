"""Systems that only the judge has seen, and the calibration that places them."""

import math
from dataclasses import asdict, fields
from typing import Any, cast

from evalhub.report.assisted.combining import estimates
from evalhub.report.assisted.judge_view import JudgeView
from evalhub.report.observations import bounds_of
from evalhub.report.phrases import phrase
from evalhub.report.schema.assisted import Calibration, Difference, NewSystems, OpenQuestion
from evalhub.report.schema.criterion import CriterionResult
from evalhub.stats.calibration import FEWEST_SYSTEMS, Line, calibrate, predict
from evalhub.stats.control_variates import FEWEST_JUDGMENTS
from evalhub.stats.ranking import Comparison, Ranking, SystemScore

ITEMS_TO_BEGIN = 100
# (1.96 + 0.84)²: a two-sided test at 5%, with a power of 80%.
_SQUARED_ERRORS = 7.85
_LOG_ODDS_A_WIN_RATE = 4.0


def add_new_systems(result: CriterionResult, judge: JudgeView) -> None:
    design, people = judge.observations.design, _ranking_in(result)
    if own := _calibration(result, people, judge):
        result["calibration"] = own
    ranked = {one.name for one in people.systems}
    unseen = [one.name for one in judge.alone.systems if one.name not in ranked]
    if not unseen:
        return
    earlier: Calibration | None = design.options.get("calibration", {}).get(result["name"])
    candidates = [one for one in (own, earlier) if one]
    calibration = max(candidates, key=lambda one: one["systems"], default=None)
    found = Ranking("")
    if calibration:
        line: dict[str, Any] = {one.name: dict(calibration)[one.name] for one in fields(Line)}
        is_rank = result["level"] == "rank"
        found = predict(
            Line(**line),
            people,
            judge.alone,
            doubts=_doubts(judge, calibration["slope"]),
            relative=is_rank,
            higher_is_better=result["higher_is_better"],
            bounds=None if is_rank else bounds_of(judge.criterion),
        )
    new: NewSystems = {
        **estimates(found),
        "names": unseen,
        "metric": judge.metric.name,
        "items": judge.scores["item"].nunique(),
        "calibration": calibration,
        "reason": None if found.systems else _why_none(calibration),
        "open": None,
        "without_people": design.raters_per_item == 0,
    }
    new["open"] = _open_question(new, result)
    result["new_systems"] = new


def _doubts(judge: JudgeView, slope: float) -> dict[str, float]:
    """How far the outputs that it skipped could move each system, on people's scale.

    They are no random part: an endpoint filters offensive texts, and nonsense derails a model.
    """
    low, high = bounds_of(judge.criterion)
    if judge.criterion.level == "rank":
        span = _LOG_ODDS_A_WIN_RATE
    elif math.isinf(span := high - low):
        span = abs(slope) * (judge.scores["value"].max() - judge.scores["value"].min())
    return dict(span * judge.skipped())


def _why_none(calibration: Calibration | None) -> str:
    if calibration:
        return phrase("Some systems have too few judgments, or never met the others.")
    return phrase(
        "The judge is not calibrated. That takes %(least)s systems that both it and people have "
        "judged.",
        least=FEWEST_SYSTEMS,
    )


def _ranking_in(result: CriterionResult) -> Ranking:
    """As much of people's ranking as a calibration reads."""
    systems = [
        SystemScore(
            *(one["name"], one["score"], one["low"], one["high"], one["n"], 0, (0, 0)),
            standard_error=one["standard_error"],
            df=one["df"],
        )
        for one in result["systems"]
    ]
    comparisons = [
        Comparison(
            *(pair["a"], pair["b"], pair["difference"]),
            standard_error=pair["standard_error"],
            df=pair["df"],
        )
        for pair in result["comparisons"]
    ]
    return Ranking("", tuple(systems), tuple(comparisons))


def _calibration(result: CriterionResult, people: Ranking, judge: JudgeView) -> Calibration | None:
    if not (line := calibrate(people, judge.alone)):
        return None
    variances = [(pair.standard_error or 0.0) ** 2 for pair in people.comparisons]
    work = {
        "item_variance": sum(variances) / len(variances) * result["n_items"],
        "raters_per_item": max(
            round(result["raters_per_screen"] or result["raters_per_output"]), 1
        ),
        "metric": judge.metric.name,
        "earlier_campaign": "",
    }
    return cast(Calibration, asdict(line) | work)


def _open_question(new: NewSystems, result: CriterionResult) -> OpenQuestion | None:
    """Whether the best new system is above or below the best of the others."""
    if not (new["calibration"] and new["systems"]):
        return {"a": None, "b": None, "human_items": min(ITEMS_TO_BEGIN, new["items"])}
    rivals = [one["name"] for one in result["systems"] or new["systems"][1:]]
    for pair in new["comparisons"]:
        if {pair["a"], pair["b"]} == {new["systems"][0]["name"], *rivals[:1]}:
            wanted = items_to_settle(pair, new["calibration"]["item_variance"], new["items"])
            question: OpenQuestion = {"a": pair["a"], "b": pair["b"], "human_items": wanted}
            return None if pair["significant"] else question
    return None


def items_to_settle(pair: Difference, item_variance: float, items: int, bar: float = 0) -> int:
    """How many items people must judge to tell the difference from `bar`, of the `items` there are.

    The true difference is not known, so the plan is for its root mean square distance from the bar.
    """
    distance = math.hypot((pair["difference"] or 0.0) - bar, pair["standard_error"] or 0.0)
    wanted = _SQUARED_ERRORS * item_variance / distance**2 if distance else items
    return min(max(10 * math.ceil(wanted / 10), FEWEST_JUDGMENTS), items)
