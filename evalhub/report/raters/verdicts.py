"""Each rater's verdict, with the card that it rests on."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from evalhub.core.i18n import _
from evalhub.core.kinds import Kind
from evalhub.core.progress import Progress
from evalhub.report.numbers import number, p_value, percent
from evalhub.report.observations import Observations
from evalhub.report.phrases import phrase
from evalhub.report.raters import figures
from evalhub.report.raters.known import known_tasks
from evalhub.report.raters.planted import planted_errors, planted_log_odds
from evalhub.report.raters.signals import Answers, answers_by_criterion, signals
from evalhub.report.results import Results
from evalhub.report.schema.figures import Figure
from evalhub.report.schema.raters import Card, Speed
from evalhub.stats.attention import FEWEST_TASKS_TO_FAIL, STOP_ODDS, weigh_attention

_HURRIED = 1 / 3
# Well under the odds of a verdict, so that speed can tip one but never make it.
_HURRIED_LOG_ODDS = -np.log(2)
_UNMOVED_LOG_ODDS = -np.log(200)
_DEGRADED_TO_BE_UNMOVED = 5


@dataclass(frozen=True)
class Verdict:
    passed: bool | None
    """None while the evidence points neither way."""
    card: Card


def add_verdicts(report: Results, observations: Observations, progress: Progress) -> None:
    progress(_("Checking raters"), 0, 1)
    verdicts = judge_raters(observations)
    for rater in report.raters:
        if verdict := verdicts.get(rater["name"]):
            rater["passed"], rater["card"] = verdict.passed, verdict.card
    counted = [r for r in report.raters if r["passed"] is False and not r["excluded"]]
    if counted:
        report.warnings.append(
            phrase(
                "Raters who failed the quality checks but are still counted: %(n)s. Read their "
                "cards, and consider excluding them.",
                n=len(counted),
            )
        )


def judge_raters(observations: Observations) -> dict[str, Verdict]:
    """A verdict for every rater in the observations, excluded ones too."""
    names = observations.rows.drop_duplicates("rater_code").set_index("rater_code")["rater"]
    size = len(names)
    if not size:
        return {}
    all_answers = answers_by_criterion(observations, size)
    known, tasks = known_tasks(observations), figures.task_rows(observations)
    speeds = figures.speeds(tasks, size)
    sameness = figures.straight_lining(all_answers, size)
    planted = planted_errors(observations)
    other_log_odds = (
        np.bincount(known["rater_code"], known["log_odds"], size)
        + planted_log_odds(planted, size)
        + _HURRIED_LOG_ODDS * np.array([_is_hurried(speed) for speed in speeds])
        + _UNMOVED_LOG_ODDS * _unmoved(all_answers, sameness)
    )
    # The second pass compares raters mostly with those whom the first found attentive.
    trust = weigh_attention(signals(all_answers, np.ones(size)), other_log_odds).attentive()
    attention = weigh_attention(signals(all_answers, trust), other_log_odds)
    done = np.bincount(tasks["rater_code"], minlength=size)
    enough = done >= FEWEST_TASKS_TO_FAIL
    careless, stop = attention.careless() & enough, attention.careless(STOP_ODDS) & enough
    careful = attention.careful()
    is_check = known["kind"] == Kind.ATTENTION
    no_known = phrase("This rater saw no items with known answers.")
    no_checks = phrase("This rater saw no attention checks.")
    tests, repeats = figures.control_tests(all_answers, size), figures.repeats(all_answers, size)
    known_answers = figures.known_answers(known[~is_check], size, no_known)
    checks = figures.known_answers(known[is_check], size, no_checks)
    marked = figures.known_answers(planted, size, "")
    agreement = figures.agreement(all_answers, trust)
    pasted = figures.pasting(observations, tasks, size)
    log10_odds, verdicts = (attention.log_odds / np.log(10)).tolist(), {}
    for code, name in zip(names.index.tolist(), names.tolist(), strict=True):
        passed = False if careless[code] else True if careful[code] else None
        if observations.design.method == "wmt" and tests[code].get("significant"):
            passed, stop[code] = True, False
        card: Card = {
            "control_test": tests[code],
            "repeats": repeats[code],
            "known_answers": known_answers[code],
            "attention_checks": checks[code],
            "agreement": agreement[code],
            "speed": speeds[code],
            "straight_lining": sameness[code],
            "pasted": pasted[code],
            "tasks": int(done[code]),
            "enough_to_stop": bool(stop[code]),
            "log10_odds": round(log10_odds[code], 6),
            "evidence": [_SUMMARIES[passed]],
        }
        if marked[code]["value"] is not None:
            card["planted_errors"] = marked[code]
        card["evidence"] += _remarks(card, done[code])
        verdicts[name] = Verdict(passed, card)
    return verdicts


def _is_hurried(speed: Speed) -> bool:
    return (ratio := speed.get("ratio")) is not None and ratio < _HURRIED


def _unmoved(all_answers: list[Answers], sameness: list[Figure]) -> np.ndarray:
    """Who gave one and the same answer to everything, degraded texts included."""
    degraded = np.zeros(len(sameness))
    for answers in all_answers:
        seen = np.bincount(answers.raters, answers.of_kind(Kind.BAD_REFERENCE), answers.size)
        degraded = np.maximum(degraded, seen)
    constant = np.array([figure["value"] == 1 for figure in sameness])
    return constant & (degraded >= _DEGRADED_TO_BE_UNMOVED)


_SUMMARIES = {
    True: phrase("Taken together, these answers follow the texts: the rater was paying attention."),
    False: phrase(
        "Taken together, these answers are far more like those of someone who does not read the "
        "texts than those of an attentive rater."
    ),
    None: phrase("There is not enough evidence either way."),
}


def _remarks(card: Card, tasks: int) -> Iterator[str]:
    """What stands out on a card, in words."""
    test, agreement = card["control_test"], card["agreement"]["value"]
    if test.get("significant"):
        yield phrase("Scored degraded texts lower (p: %(p)s).", p=p_value(test["p"]))
    elif test.get("n"):
        yield phrase(
            "Did not score degraded texts clearly lower (%(n)s seen), which alone proves little.",
            n=test["n"],
        )
    if planted := card.get("planted_errors"):
        right, n = planted["right"], planted["n"]
        yield phrase("Marked %(right)s of %(n)s planted errors.", right=right, n=n)
    if agreement is not None and card["agreement"]["n"] >= FEWEST_TASKS_TO_FAIL:
        yield _agreement_in_words(agreement, card["agreement"]["n"])
    if (known := card["known_answers"])["value"] is not None:
        yield phrase("Gave %(right)s of %(n)s known answers.", right=known["right"], n=known["n"])
    if (checks := card["attention_checks"])["value"] not in (None, 1):
        missed = checks["n"] - checks["right"]
        yield phrase("Missed %(missed)s of %(n)s attention checks.", missed=missed, n=checks["n"])
    if (same := card["straight_lining"]["value"] or 0) >= 0.9 and tasks >= FEWEST_TASKS_TO_FAIL:
        yield phrase("Gave the same answer %(share)s of the time.", share=percent(same))
    if _is_hurried(card["speed"]):
        yield phrase("Took under a third of the usual time. Speed alone fails nobody.")
    if card["pasted"]["value"]:
        yield phrase("Pasted text in %(share)s of tasks.", share=percent(card["pasted"]["value"]))


def _agreement_in_words(r: float, n: int) -> str:
    chance = 2 / np.sqrt(n)
    if r > chance:
        return phrase("Agrees with other raters beyond chance (r = %(r)s).", r=number(r))
    if r < -chance:
        return phrase(
            "Answers run against those of other raters (r = %(r)s): the scale may have been "
            "misread.",
            r=number(r),
        )
    return phrase("Agreement with other raters is within chance (r = %(r)s).", r=number(r))
