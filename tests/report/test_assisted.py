"""People on a sample, a judge on everything."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats as reference

from benchmarks import judges
from evalhub import analyze
from evalhub.cli import main
from evalhub.core.study import MetricScores
from evalhub.errors import InputError
from evalhub.formats.judgments import read_judgments
from evalhub.report.build import build_report
from evalhub.report.gate import compare
from evalhub.report.model import Report
from evalhub.report.render.formats import render_text
from evalhub.report.style import style_counts
from evalhub.stats.calibration import calibrate, predict
from evalhub.stats.ranking import Errors, build_ranking
from tests.report.studies import study
from tests.support.needs import shared_data

QUALITY = {"A": 62, "B": 56, "C": 50, "D": 47, "E": 41, "new": 75}


def scored(items=150, seed=0):
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame([(i, s) for i in range(items) for s in QUALITY], columns=["item", "system"])
    quality = rows["system"].map(QUALITY) + rng.normal(0, 10, len(rows))
    noise = rng.normal(0, 3, (2, len(rows)))
    return rows.assign(score=quality + noise[0], gpt=(quality + noise[1]) / 20)


def people_of(rows):
    return rows.query("item % 5 == 1 and system != 'new'")[["item", "system", "score"]]


def judged_by_both(rows, people, **options):
    outputs = rows.astype({"item": str}).assign(output=lambda t: t["item"] + "\x1f" + t["system"])
    outputs = outputs.rename(columns={"gpt": "metric:judge"}).drop(columns="score")
    made = study(people.rename(columns={"score": "value"}), outputs=outputs, options=options)
    return build_report(replace(made, metrics=(MetricScores("judge", is_model_judge=True),)))


def test_analyze_combines_people_with_scores_of_unjudged_items(tmp_path, capsys):
    rows = scored()
    people_of(rows).to_csv(tmp_path / "people.csv", index=False)
    # The judge's endpoint filtered a few prompts, one of them in people's sample.
    rows.drop(columns="score").drop([7, 40, 41]).to_csv(tmp_path / "gpt.csv", index=False)
    files = [str(tmp_path / "people.csv"), "--scores", str(tmp_path / "gpt.csv")]
    assert main(["analyze", *files, "--control-variate", "gpt", "--json"]) == 0
    report = Report.from_dict(json.loads(capsys.readouterr().out))
    result = report.criteria["score"]
    variate, new = result["control_variate"], result["new_systems"]
    assert "Check that both files" not in " ".join(report.warnings)
    alone = analyze(tmp_path / "people.csv").criteria["score"]["comparisons"][0]
    assert variate["people_alone"]["comparisons"][0]["low"] == pytest.approx(alone["low"])
    assert result["comparisons"][0]["standard_error"] < 0.7 * alone["standard_error"]
    assert variate["worth"] == round(150 * (1 / variate["variance_ratio"] - 1)) > 150
    assert new["systems"][0]["low"] < QUALITY["new"] < new["systems"][0]["high"]
    text = " ".join(render_text(report).split())
    assert "People have not judged new." in text
    assert f"worth about {variate['worth']} judgments" in text
    with pytest.raises(InputError, match="These are: gpt"):
        analyze(people_of(rows), scores=tmp_path / "gpt.csv", control_variate="gtp")


def test_a_judge_of_several_criteria_is_matched_to_each():
    rows = pd.concat([scored(60, n).assign(criterion=c) for n, c in enumerate(["fluent", "true"])])
    people = rows.query("item < 15").drop(columns="gpt")
    report = analyze(people, scores=rows.drop(columns="score"), control_variate="gpt")
    for name, result in report.criteria.items():
        assert result["control_variate"]["metric"] == f"gpt:{name}"
        assert result["control_variate"]["variance_ratio"] < 0.6


def battles(rng, count=3000):
    """People meet A and B far more often than the judge does, and the judge adores C."""
    strength = {"A": 0.6, "B": 0.0, "C": -0.6}
    pairs = np.array([("A", "B"), ("C", "A"), ("B", "C")])[rng.integers(3, size=count)]
    rows = pd.DataFrame(pairs, columns=["model_a", "model_b"]).assign(battle=range(count))
    lead = rows["model_a"].map(strength) - rows["model_b"].map(strength) + rng.logistic(size=count)
    favour = 0.8 * (rows["model_a"] == "C") - 0.8 * (rows["model_b"] == "C")
    rows["winner"] = np.where(lead > 0, "model_a", "model_b")
    rows["gpt"] = np.where(lead + favour + rng.normal(0, 0.3, count) > 0, "model_a", "model_b")
    return rows, rng.random(count) < np.where(rows["model_a"] == "A", 0.4, 0.15)


def test_comparisons_gain_from_a_biased_judge_whichever_pairs_people_got():
    rng, found = np.random.default_rng(0), []
    for _study in range(3):
        rows, judged = battles(rng)
        (result,) = analyze(
            rows[judged].drop(columns="gpt"),
            columns={"item": "battle"},
            scores=rows.drop(columns="winner"),
            control_variate="gpt",
        ).criteria.values()
        variate = result["control_variate"]
        assert variate["variance_ratio"] < 0.75
        rankings = result, variate["judge_alone"]
        found.append([{s["name"]: s["score"] for s in one["systems"]}["C"] for one in rankings])
    combined, judge_alone = np.mean(found, axis=0)
    assert combined == pytest.approx(-0.6, abs=0.1)
    assert judge_alone > -0.2


def test_a_verdict_that_names_no_winner_is_refused_at_its_line(tmp_path):
    rows, judged = battles(np.random.default_rng(0), 200)
    rows = rows.rename(columns={"battle": "item"})
    rows.loc[3, "gpt"] = "dunno"
    rows.to_csv(tmp_path / "gpt.csv", index=False)
    with pytest.raises(InputError, match=r"gpt.csv.*5.*“dunno” in gpt names no winner"):
        analyze(rows[judged].drop(columns="gpt"), scores=tmp_path / "gpt.csv")


def exact(scores):
    names, size = list(scores), len(scores)
    errors = Errors(np.full((size, size), 1e-14), np.full((size, size), 99.0))
    return build_ranking("mean", names, np.array(list(scores.values())), np.ones(size), errors)


def test_with_exact_scores_the_interval_is_the_textbook_prediction_interval():
    x, y, new = np.array([1.0, 2.2, 2.9, 4.1, 5.3]), np.array([2.1, 2.4, 3.9, 4.0, 5.5]), 6.0
    people, judge = exact(dict(zip("ABCDE", y, strict=True))), dict(zip("ABCDE", x, strict=True))
    line = calibrate(people, exact(judge))
    (found,) = predict(line, people, exact(judge | {"new": new})).systems
    fit = reference.linregress(x, y)
    spread = ((x - x.mean()) ** 2).sum()
    error = fit.stderr * np.sqrt(spread * (1 + 1 / 5) + (new - x.mean()) ** 2)
    expected = reference.t.interval(0.95, 3, fit.intercept + fit.slope * new, error)
    assert (found.low, found.high) == pytest.approx(expected)
    (later,) = predict(line, exact({}), exact({"new": new})).systems
    assert (later.low, later.high) == pytest.approx(expected)
    assert calibrate(exact({"A": 1, "B": 2}), exact(judge)) is None


def test_a_study_without_people_uses_an_earlier_calibration_and_says_what_is_open():
    rows = scored().query("system != 'new'")
    calibration = judged_by_both(rows, people_of(rows)).criteria["score"]["calibration"]
    twins = pd.concat(
        [scored(seed=n).query("system == 'A'").assign(system=f"v{n}") for n in (1, 2)]
    )
    nobody = people_of(twins).head(0)
    later = judged_by_both(twins, nobody, calibration={"score": calibration})
    new = later.criteria["score"]["new_systems"]
    assert all(one["low"] < QUALITY["A"] < one["high"] for one in new["systems"])
    assert 30 <= new["open"]["human_items"] <= 150
    assert "is still open" in later["answer"]
    assert "have people judge about" in " ".join(render_text(later).split())
    assert "is not calibrated" in render_text(judged_by_both(twins, nobody))


def test_a_new_system_gains_nothing_from_the_outputs_that_the_judge_skipped():
    rows = scored()
    is_offensive = (rows["system"] == "new") & (rows["item"] % 3 == 0)
    rows.loc[is_offensive, ["score", "gpt"]] = 0, np.nan
    gate = compare(judged_by_both(rows, people_of(rows)), "new", "A", margin=2)
    assert gate.outcome == "undecided"
    assert gate.low < QUALITY["new"] * 2 / 3 - QUALITY["A"] < gate.high


@pytest.mark.parametrize("basis", ["calibrated_judge", "people_and_judge"])
def test_a_system_gains_nothing_from_having_only_the_easy_items(basis):
    rows = scored().query("system != 'E' or item < 75")
    ease = np.where(rows["item"] < 75, 20, -20)
    rows = rows.assign(score=rows["score"] + ease, gpt=rows["gpt"] + ease / 20)
    people = rows.query("item % 5 == 1").drop(columns="gpt")
    people = people.query("system != 'E'") if basis == "calibrated_judge" else people
    gate = compare(judged_by_both(rows, people, control_variate="judge"), "E", "A", margin=2)
    assert (gate.outcome, gate.basis) == ("worse", basis)
    assert gate.low < QUALITY["E"] - QUALITY["A"] < gate.high


def test_a_question_that_is_asked_of_only_some_outputs_is_left_to_people():
    rows, asked = scored(), {"score": {"show_if": {"Wrong?": ["yes"]}, "optional": False}}
    people = people_of(rows).query("score < 50")
    report = judged_by_both(rows, people, control_variate="judge", asked=asked)
    assert max(one["score"] for one in report.criteria["score"]["systems"]) < 50


def terse_against_wordy(merit):
    rng, count = np.random.default_rng(0), 900
    words = {"terse": rng.integers(5, 60, count), "wordy": rng.integers(25, 200, count)}
    lead = merit + 4 * (words["terse"] - words["wordy"]) / (words["terse"] + words["wordy"] + 1)
    return pd.DataFrame({"item": range(count), "model_a": "terse", "model_b": "wordy"}).assign(
        response_a=[f"t{i} " * n for i, n in enumerate(words["terse"])],
        response_b=[f"w{i} " * n for i, n in enumerate(words["wordy"])],
        winner=np.where(lead + rng.logistic(size=count) > 0, "model_a", "model_b"),
    )


def test_style_control_finds_the_better_system_behind_the_longer_one():
    table = terse_against_wordy(0.7)
    report = analyze(table)
    (result,) = report.criteria.values()
    (pair,) = result["style_controlled"]["comparisons"]
    assert result["systems"][0]["name"] == pair["b"] == "wordy"
    assert pair["low"] < 0.7 < pair["high"]
    assert "the winner changes: terse is significantly ahead of wordy" in report["answer"]
    (plain,) = analyze(table.drop(columns=["response_a", "response_b"])).criteria.values()
    assert "style_controlled" not in plain


@pytest.mark.parametrize(
    ("merit", "headline"),
    [(0.2, "terse comes first instead of wordy, though not significantly"), (-1, "")],
)
def test_the_headline_claims_no_more_of_style_than_was_shown(merit, headline):
    answer = analyze(terse_against_wordy(merit))["answer"]
    assert answer.partition("held equal ")[2].removesuffix(".") == headline


def test_an_adaptive_study_controls_style_with_intervals_that_allow_for_its_looks():
    votes = terse_against_wordy(1.2).assign(rater=lambda table: table["item"] % 30)
    (even,) = read_judgments(votes).values()
    found = []
    for goal in ("", "best"):
        report = build_report(replace(even, design=replace(even.design, goal=goal)))
        (result,) = report.criteria.values()
        found += result["style_controlled"]["comparisons"]
    assert found[1]["difference"] == pytest.approx(found[0]["difference"])
    assert found[1]["low"] < found[0]["low"] - 0.05
    assert "the winner changes: terse" in report["answer"]


def test_style_is_counted_outside_code_and_in_any_script():
    assert style_counts("# T\n- **a** b\n1. c\n```\n# no\n- no\n```") == [13, 1, 2, 1]
    assert style_counts("今天很好 ok")[0] == 5


def test_the_style_controlled_ranking_is_fastchats():
    assert judges.style_gap(shared_data() / "llm", "crowd")["largest gap"] < 2


def test_a_new_checkpoint_of_nq301_is_placed_where_people_put_it():
    found = judges.new_systems(next(judges.data_sets(shared_data() / "llm")), 0.2, studies=1)
    assert found["held"] >= 0.9
