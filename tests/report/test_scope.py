"""The headline, the table, LaTeX and the methods say whom a verdict holds for."""

import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from evalhub.core import i18n
from evalhub.core.study import UNKNOWN_RATER, MetricScores
from evalhub.report.build import build_report
from evalhub.report.model import Report
from evalhub.report.planning.adaptive import next_step
from evalhub.report.render.formats import MEDIA_TYPES, combined_table, render
from tests.report.studies import RANK, SCORE, judgments, outputs_of, study


def duels(outcomes, raters, **design):
    rows = [
        {"item": str(item), "task": str(item), "rater": f"r{item % raters}", "system": system}
        | {"value": 1 if won == (system == "A") else 2}
        for item, won in enumerate(outcomes)
        for system in "AB"
    ]
    return study(rows, RANK, **design)


def test_two_raters_sweep_is_theirs_and_is_shown_as_such_everywhere():
    report = build_report(duels([True] * 149 + [False], raters=2))
    assert report["answer"] == (
        "Both raters clearly prefer A, 149 to 1. Two raters are too few to say that others would."
    )
    result = report.to_dict()["criteria"]["rank"]
    (pair,) = result["comparisons"]
    assert set(pair["these_raters"]) == {"p", "p_adjusted", "low", "high", "significant"}
    assert (pair["significant"], pair["these_raters"]["significant"]) == (False, True)
    assert [(s["cluster"], s["these_raters"]["cluster"]) for s in result["systems"]] == [
        (1, 1),
        (1, 2),
    ]
    for format in ("html", "txt", "tex"):
        shown = " ".join(render(report, format).decode().split())
        assert "Rank, these raters" in shown.replace(r"\\", " ")
        assert "1 of 1 for these raters, and 0 for other raters" in shown
        assert "150 comparisons by 2 raters" in shown
    assert "(1–2 / 1)" in combined_table({"en-de": report}, "txt")
    assert not any("narrow" in warning for warning in report.warnings)


def test_where_the_two_answers_agree_there_is_one():
    report = build_report(duels([True] * 149 + [False], raters=4))
    assert report["answer"].startswith("A is significantly better than B.")
    assert "these raters" not in render(report, "tex").decode().lower()


def test_both_raters_is_said_only_if_each_of_them_shows_it():
    one_is_indifferent = [item % 2 == 0 or item % 4 == 1 for item in range(200)]
    answer = build_report(duels(one_is_indifferent, raters=2))["answer"]
    assert answer.startswith("Taken together, these raters clearly prefer A, 150 to 50.")


@pytest.mark.parametrize(
    ("criterion", "claim"),
    [
        (SCORE, "Both raters clearly find A better than every other system. Its lead over B is"),
        (replace(SCORE, higher_is_better=False), "Both raters clearly find C better than every"),
        (replace(SCORE, direction_known=False), "Both raters clearly find A higher than every"),
    ],
)
def test_two_raters_scores_name_their_winner(criterion, claim):
    rows = judgments(gaps=(12, 0, -12), items=100, raters=2, each=2)
    rows["value"] += (rows["system"] == "B") * np.where(rows["rater"] == "r0", 5, -5)
    assert build_report(study(rows, criterion))["answer"].startswith(claim)


def test_one_rater_speaks_for_nobody_else():
    answer = build_report(study(judgments(raters=1, each=1)))["answer"]
    assert answer.endswith("One rater is too few to say that others would agree.")


@pytest.mark.parametrize("goal", [{}, {"goal": "best"}])
@pytest.mark.parametrize(
    ("rater", "scope"),
    [("Ana", "hold for that person only"), (UNKNOWN_RATER, "do not allow for their differences")],
)
def test_a_paper_claims_no_allowance_for_raters_that_was_not_made(rater, scope, goal):
    rows = judgments(RANK, raters=1, each=1).assign(rater=rater)
    report = build_report(study(rows, RANK, **goal))
    table, methods = render(report, "tex").decode().split(r"\end{table}")
    assert scope in table
    assert scope in methods
    assert "allow for the sampling of items." in methods
    assert "95%%" not in report["methods"]


def test_a_winner_that_never_met_the_second_has_no_record_against_it():
    rows = [
        {"item": str(item), "task": f"{item}{own}", "rater": f"r{item % 6}", "system": system}
        | {"value": 1 if (item % 7 < wins) == (system == own) else 2}
        for item in range(140)
        for own, wins in (("A", 6), ("B", 4))
        for system in (own, "baseline")
    ]
    assert build_report(study(rows, RANK))["answer"].endswith(
        "every other system. It never met B, so its lead rests on their other opponents."
    )


def test_two_raters_leaders_are_theirs_alone():
    rows = judgments(RANK, gaps=(10, 10, 0, -10), raters=2, each=2)
    answer = build_report(study(rows, RANK))["answer"]
    assert answer.startswith("For these raters: A and B share the lead")
    assert answer.endswith("Two raters are too few to say that others would agree.")


def test_a_goal_settles_on_a_sweep():
    assert next_step(duels([True] * 40, raters=4, goal="best")).verdict.state == "settled"
    report = build_report(duels([True] * 150, raters=4, goal="best"))
    assert report["answer"].startswith("A is significantly better than B.")
    assert report["adaptive"]["judgments"] == report["design"]["n"] == 150


def test_a_goals_forecast_counts_comparisons():
    def verdict(size):
        return next_step(duels([item % 5 < 3 for item in range(size)], 12, goal="best")).verdict

    needed = 120 + verdict(120).more_judgments
    assert verdict(round(needed * 1.6)).state == "settled"
    assert verdict(round(needed * 0.7)).state == "open"


def test_one_agreement_coefficient_is_shown_and_the_others_are_folded():
    report = build_report(study(judgments(RANK), RANK))
    names = "Pairwise κ|Krippendorff's α|Fleiss' κ|Cohen's κ|TrueSkill|Expected wins"
    assert set(re.findall(names, str(report))) == {"Pairwise κ"}
    assert len(set(re.findall(names, render(report, "txt").decode()))) == 6


def test_comments_are_not_measured_and_an_adapted_protocol_says_so():
    scores = study(judgments(), citation="van Dyk et al. (2004). One. ACL. Li and Wu (2019). Two.")
    comment = replace(SCORE, name="comment", level="text")
    comments = scores.observations.head(2).assign(criterion="comment", value="Odd.")
    given = replace(
        scores,
        observations=pd.concat([scores.observations, comments], ignore_index=True),
        design=replace(scores.design, criteria=(SCORE, comment), adapted=True),
    )
    methods = build_report(given)["methods"]
    assert "on a scale from 0 to 100. Raters also wrote free text." in methods
    assert "is adapted from van Dyk et al. (2004) and Li and Wu (2019)." in methods


def test_a_researchers_own_words_are_not_translated():
    rows = judgments().assign(excluded=lambda rows: rows["rater"] == "r0")
    own = study(rows, replace(SCORE, label="Close"), exclusions={"r0": "Speed"})
    stored = Report.from_dict(build_report(own).to_dict())
    with i18n.use_language("zh-hans"):
        assert i18n._("Close") != "Close"
        assert "Close" in str(stored)
        assert "Speed" in str(stored)


@pytest.mark.parametrize("format", MEDIA_TYPES)
def test_a_report_that_the_first_release_stored_still_opens(format):
    path = Path(__file__).parents[1] / "release" / "report-0.1.0.json"
    report = Report.from_dict(json.loads(path.read_text("utf-8")))
    assert str(report).startswith(report["answer"][:30])
    assert render(report, format)


def test_our_linear_adem_is_shown_as_a_variant_and_an_uploaded_ruber_is_not():
    rows = judgments(items=10)
    outputs = outputs_of(rows, lambda item, system: system)
    outputs["metric:adem"] = outputs["metric:ruber"] = np.arange(len(outputs))
    metrics = MetricScores("adem", signature="version:evalhub-0.2.0"), MetricScores("ruber")
    report = build_report(replace(study(rows, outputs=outputs), metrics=metrics))
    shown = " ".join(render(report, "txt").decode().split())
    assert shown.count("adem") == shown.count("adem (linear variant)") > 3
    assert "ruber (" not in shown.replace("ruber (r =", "")


def test_a_change_of_letter_case_is_an_edit():
    hter = replace(SCORE, name="hter", scorer="hter")
    rows = judgments(gaps=(0,), items=4, each=1).assign(edits=0, edit_length=1)
    rows["edit"] = ["text", "Text", "Text", "Text"]
    report = build_report(study(rows, hter, outputs_of(rows, lambda item, system: "text")))
    assert report.criteria["hter"]["figures"]["systems"]["A"]["untouched"] == 0.25
