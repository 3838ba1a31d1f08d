from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from evalhub.report.build import build_report
from evalhub.report.planning.adaptive import next_step
from evalhub.report.render.formats import render_text
from tests.report.studies import RANK, SCORE, judgments, outputs_of, study


def test_an_adaptive_report_has_wider_intervals_and_describes_the_design():
    rows = judgments(gaps=(20, 0, -20))
    even = build_report(study(rows))
    adaptive = build_report(study(rows, goal="best", options={"budget": 900, "negligible": 2}))
    for plain, valid in zip(
        *(r.criteria["score"]["comparisons"] for r in (even, adaptive)), strict=True
    ):
        assert valid["difference"] == pytest.approx(plain["difference"])
        assert valid["low"] < plain["low"]
        assert valid["p_adjusted"] > plain["p_adjusted"]
    assert "adaptive" not in even.sections
    assert adaptive["adaptive"]["verdict"]["state"] == "settled"
    assert "model:sequential_mixed_model" in adaptive.signature
    for words in ("allocated adaptively", "confidence sequences", "900 judgments", "under 2"):
        assert words in adaptive["methods"]
    assert "Settled: A is better than every other system." in render_text(adaptive)


def test_a_penalty_is_best_when_lowest():
    penalty = replace(SCORE, higher_is_better=False)
    step = next_step(study(judgments(gaps=(25, 0, 0)), penalty, goal="best"))
    assert (step.verdict.state, step.systems) == ("open", ("B", "C"))


def test_comparisons_are_steered_and_reported_alike():
    found = study(judgments(RANK, gaps=(0, 0, -20), items=40), RANK, goal="best")
    assert next_step(found).pairs == (("A", "B"),)
    report = build_report(found)
    assert [s["cluster"] for s in report.criteria["rank"]["systems"]] == [1, 1, 2]
    assert report["adaptive"]["judgments"] == 120
    assert (
        next_step(
            replace(found, design=replace(found.design, options={"negligible": 0.3}))
        ).verdict.state
        == "too_close"
    )


def test_answers_under_way_at_the_stop_do_not_undo_it():
    before = judgments(gaps=(7, 0)).assign(time="2030-01-01T10:00:00+00:00")
    after = judgments(gaps=(-5, 0), items=20, seed=1).assign(time="2030-01-01T10:00:00.5+00:00")
    rows = pd.concat(
        [before, after.assign(item="late" + after["item"], task="late" + after["task"])]
    )
    assert next_step(study(rows, goal="best")).verdict.state == "open"
    report = build_report(study(rows, goal="best", options={"stopped_at": before["time"][0]}))
    assert report["adaptive"]["verdict"]["state"] == "settled"
    assert report.criteria["score"]["comparisons"][0]["significant"]


def test_a_dropped_system_gains_nothing_from_outputs_that_it_shares_with_the_leader():
    rows = judgments(gaps=(20, 20, 0), items=80)
    late = rows["item"].astype(int) >= 20
    riding = rows[late & (rows["system"] == "A")].assign(system="C")
    rows = pd.concat([rows[~late | (rows["system"] != "C")], riding])
    options = {"unasked": {"C": list(riding["item"].unique())}}
    systems = build_report(study(rows, goal="best", options=options)).criteria["score"]["systems"]
    assert (systems[2]["name"], systems[2]["n"]) == ("C", 60)
    assert systems[0]["score"] - systems[2]["score"] == pytest.approx(20, abs=3)


def with_metric(favour, **options):
    rows = judgments(gaps=(3, 0), items=400, each=1)
    outputs = outputs_of(rows, lambda item, system: "")
    noise = np.random.default_rng(0).normal(0, 3, len(rows))
    outputs["metric:chrf"] = rows["value"] + noise + favour * (rows["system"] == "B")
    return build_report(study(rows[:120], outputs=outputs, options=options))


def test_a_control_variate_narrows_the_interval_whichever_system_it_favours():
    plain = with_metric(0).criteria["score"]["comparisons"][0]
    fair, unfair = (with_metric(favour, control_variate="chrf") for favour in (0, 40))
    narrowed = fair.criteria["score"]["comparisons"][0]
    assert narrowed["high"] - narrowed["low"] < 0.75 * (plain["high"] - plain["low"])
    assert unfair.criteria["score"]["comparisons"][0]["low"] == pytest.approx(
        narrowed["low"], abs=1e-3
    )
    assert "chrf, computed on all 800 outputs" in fair["methods"]
    assert "With chrf as a control variate" in render_text(fair)


@pytest.mark.parametrize(
    ("design", "warning"),
    [
        ({"options": {"control_variate": "bleu"}}, "bleu is not used"),
        ({"goal": "ranking", "options": {"informative_items": True}}, "biases the scores"),
        ({"goal": "best", "method": "wmt"}, "overstate their confidence"),
    ],
)
def test_what_weakens_the_figures_is_warned_of(design, warning):
    assert warning in " ".join(render_text(build_report(study(judgments(), **design))).split())
