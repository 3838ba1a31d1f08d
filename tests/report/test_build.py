import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

from evalhub import analyze
from evalhub.report.build import build_report
from evalhub.report.render.formats import render
from tests.report.studies import BINARY, LABEL, LIKERT, RANK, SCORE, judgments, outputs_of, study

LEVELS = pytest.mark.parametrize(
    "criterion", [SCORE, LIKERT, BINARY, LABEL, RANK], ids=lambda c: c.level
)


def report_of(rows, criterion=SCORE, **design):
    return build_report(study(rows, criterion, **design)).to_dict()


def result_of(rows, criterion=SCORE, **design):
    return report_of(rows, criterion, **design)["criteria"][criterion.name]


def leaves(value, path=()):
    if isinstance(value, dict | list):
        for key, entry in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(entry, (*path, key))
    else:
        yield path, value


def test_the_json_has_the_promised_shape_and_the_plain_means():
    rows = judgments().iloc[4:]
    report = report_of(rows)
    result = report["criteria"]["score"]
    assert {"signature", "protocol", "warnings", "criteria", "raters"} <= report.keys()
    assert [(s["name"], s["cluster"], s["rank_range"]) for s in result["systems"]] == [
        ("A", 1, [1, 1]),
        ("B", 2, [2, 2]),
        ("C", 3, [3, 3]),
    ]
    plain = rows.groupby(["system", "item"])["value"].mean().groupby("system").mean()
    for system in result["systems"]:
        assert system["raw"] == pytest.approx(plain[system["name"]])
        assert system["low"] < system["score"] < system["high"]
        assert system["n"] == (rows["system"] == system["name"]).sum()
    first = result["comparisons"][0]
    assert first["low"] < 12 < first["high"]
    assert first["p"] <= first["p_adjusted"] < 0.05
    means = rows.pivot_table("value", "item", "system")
    assert first["wins"] == (means["A"] > means["B"]).sum()
    assert result["agreement"]["alpha"]["level"] == "interval"
    assert "fleiss_kappa" not in result["agreement"]
    assert {r["name"]: r["n"] for r in report["raters"]} == rows["rater"].value_counts().to_dict()
    assert report["answer"].startswith("A is best")


@LEVELS
def test_row_order_and_rater_names_change_nothing(criterion):
    rows = judgments(criterion, gaps=(4, 0, -2)).assign(domain=lambda r: r["item"].str.len())
    names = {f"r{n}": f"r{7 - n}" for n in range(8)}
    other = rows.sample(frac=1, random_state=1).replace({"rater": names})
    other["task"] = other["rater"] + other["item"]
    before, after = (report_of(each, criterion, tags=("domain",)) for each in (rows, other))
    for report in (before, after):
        del report["phrases"]
    after["raters"].reverse()
    renamed = {path: names.get(value, value) for path, value in leaves(after)}
    assert renamed == dict(leaves(before))


@LEVELS
def test_controls_and_excluded_raters_enter_no_figure(criterion):
    rows = judgments(criterion)
    noise = judgments(criterion, gaps=(-30, 0, 30), seed=1)
    extra = [
        noise.assign(kind="bad_reference", task="c" + noise["task"]),
        noise.assign(rater="x" + noise["rater"], excluded=True, task="x" + noise["task"]),
    ]
    clean, mixed = result_of(rows, criterion), result_of(pd.concat([rows, *extra]), criterion)
    for key in ("systems", "comparisons", "agreement", "gold"):
        assert dict(leaves(mixed[key])) == pytest.approx(dict(leaves(clean[key])))


def test_the_ranking_is_given_with_the_excluded_raters_too():
    rows = judgments(gaps=(6, 0))
    contrary = judgments(gaps=(-40, 0), seed=1).assign(rater=lambda r: "x" + r["rater"])
    report = report_of(
        pd.concat([rows, contrary.assign(excluded=True)]), exclusions={"xr0": "Spam"}
    )
    result = report["criteria"]["score"]
    assert [s["name"] for s in result["systems"]] == ["A", "B"]
    everyone = result_of(pd.concat([rows, contrary]))["systems"]
    assert [s["score"] for s in result["with_excluded"]["systems"]] == pytest.approx(
        [s["score"] for s in everyone]
    )
    assert everyone[0]["name"] == "B"
    assert any("Report both" in warning for warning in report["warnings"])
    assert "8 excluded raters. Reasons for exclusion: Spam." in report["methods"]
    assert all(r["competence"] is not None for r in report["raters"] if r["excluded"])


def test_judgments_of_replaced_text_are_not_an_excluded_rater():
    rows = judgments()
    old = rows[rows["system"] == "A"].assign(
        output="old", excluded=True, withdrawn=True, rater="early"
    )
    report = report_of(pd.concat([rows, old]))
    assert report["criteria"]["score"]["with_excluded"] is None
    assert report["design"]["exclusions"] == {}


def test_a_shared_output_scores_for_each_system_and_counts_once_in_agreement():
    rows = judgments(LIKERT, gaps=(10, 0)).assign(output=lambda r: r["item"] + r["system"])
    twin = rows[rows["system"] == "B"].assign(system="B2")
    alone, shared = result_of(rows, LIKERT), result_of(pd.concat([rows, twin]), LIKERT)
    assert dict(leaves(shared["agreement"])) == pytest.approx(dict(leaves(alone["agreement"])))
    assert shared["n"] == alone["n"]
    scores = {s["name"]: (s["raw"], s["n"]) for s in shared["systems"]}
    assert scores["B2"] == scores["B"]


def test_a_repeat_measures_a_rater_against_themselves_only():
    rows = judgments(LABEL)
    repeats = rows.iloc[:60].assign(kind="repeat", task="again")
    alone, both = (
        result_of(rows, LABEL)["agreement"],
        result_of(pd.concat([rows, repeats]), LABEL)["agreement"],
    )
    assert alone["intra_kappa"]["value"] is None
    assert both["intra_kappa"]["value"] == pytest.approx(1)
    assert both["alpha"] == pytest.approx(alone["alpha"])


def test_the_heat_map_and_the_disputed_items_match_the_answers():
    rows = judgments(LABEL, raters=2, each=2)
    result = result_of(rows, LABEL)
    wide = rows.pivot(index=["item", "system"], columns="rater", values="value")
    [pair] = result["rater_pairs"]["pairs"]
    assert pair["value"] == pytest.approx(cohen_kappa_score(wide["r0"], wide["r1"]))
    assert result["disputed"]
    for entry in result["disputed"]:
        assert wide.loc[(entry["item"], entry["systems"][0])].nunique() == 2


@pytest.mark.parametrize("criterion", [SCORE, LABEL, RANK], ids=lambda c: c.level)
def test_a_random_clicker_has_the_lowest_competence(criterion):
    rows = judgments(criterion, items=60, raters=5, each=4)
    clicker = rows["rater"] == "r2"
    rows.loc[clicker, "value"] = np.random.default_rng(0).permutation(
        rows.loc[clicker, "value"].to_numpy()
    )
    raters = sorted(report_of(rows, criterion)["raters"], key=lambda rater: rater["competence"])
    assert raters[0]["name"] == "r2"
    assert raters[0]["competence"] < 0.35 < raters[1]["competence"]


THIN = {
    "one rater": lambda c: judgments(c, raters=1, each=1),
    "one system": lambda c: judgments(c, gaps=(0,)),
    "no overlap": lambda c: judgments(c, each=1),
    "all equal": lambda c: judgments(c).assign(value="good" if c is LABEL else 1.0),
    "one judgment": lambda c: judgments(c).iloc[:1],
    "one screen": lambda c: judgments(c).iloc[:3],
    "no systems": lambda c: judgments(c, gaps=(0,)).assign(system=""),
    "all excluded": lambda c: judgments(c).assign(excluded=True),
    "nothing": lambda c: judgments(c).iloc[:0],
}


@pytest.mark.parametrize("criterion", [SCORE, LABEL, RANK], ids=lambda c: c.level)
@pytest.mark.parametrize("case", THIN)
def test_thin_data_gives_a_report_that_explains_each_missing_figure(criterion, case):
    for method in ("default", "wmt") if criterion is SCORE else ("default",):
        report = build_report(study(THIN[case](criterion), criterion, method=method))
        result = json.loads(render(report, "json"))["criteria"][criterion.name]
        figures = [*result["systems"], *result["comparisons"], *result["agreement"].values()]
        for figure in figures:
            if None in (figure.get(key, 0) for key in ("value", "low", "p")):
                assert figure["reason"], figure
        assert result["systems"] or result["reason"]
        if case != "one system" and case != "no systems":
            assert result["agreement"]["alpha"]["value"] is None
            assert all(
                rater["competence"] is None for rater in report.raters if not rater["excluded"]
            )
        for format in ("txt", "html", "tex"):
            assert not {"nan", "None", "inf"} & set(render(report, format).decode().split())


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        (judgments(gaps=(0, 0, 0)), "No system is significantly better than another."),
        (judgments(gaps=(15, 15, 0)), "share the lead: no test tells them apart"),
        (judgments(gaps=(15, 0)), "A is significantly better than B. Its lead over B is 1"),
        (THIN["one system"](SCORE), "It is the only system"),
        (THIN["all equal"](SCORE), "The systems cannot be compared. Every score is the same"),
        (THIN["nothing"](SCORE), "There are no counted judgments yet"),
    ],
    ids=["equal", "two on top", "a winner", "one system", "all equal", "nothing"],
)
def test_the_answer_claims_only_what_the_tests_show(rows, words):
    assert words in report_of(rows)["answer"]


def test_a_winner_of_comparisons_is_given_with_its_record():
    winners = ["model_b"] * 30 + ["tie"] * 6 + ["model_a"] * 4
    rows = [
        {"item": item, "rater": item % 7, "model_a": "A", "model_b": "B", "winner": winner}
        for item, winner in enumerate(winners)
    ]
    assert "Against A it wins 30, ties 6 and loses 4." in analyze(rows).to_dict()["answer"]


def test_a_system_without_judgments_is_named():
    rows = judgments()
    report = report_of(rows[rows["system"] != "C"], outputs=outputs_of(rows, lambda *_: "text"))
    assert "No counted judgments yet, so not ranked: C." in report["warnings"]


def test_a_harsher_second_crowd_is_not_read_as_a_worse_system():
    old = judgments(gaps=(0,)).assign(round="last month")
    later = judgments(gaps=(0, 0)).assign(rater=lambda r: "new " + r["rater"], round="")
    later["value"] -= 10
    unlinked = report_of(pd.concat([old, later[later["system"] == "B"]]))
    assert unlinked["criteria"]["score"]["comparisons"][0]["p"] is None
    assert any("different rounds" in warning for warning in unlinked["warnings"])
    linked = result_of(pd.concat([old, later]))["comparisons"][0]
    assert linked["low"] < 0 < linked["high"]


def test_rankings_of_a_few_documents_get_wider_intervals_than_as_many_separate_items():
    documents = [
        judgments(RANK, gaps=(gap, 0), items=10).assign(document=str(gap))
        for gap in (-15, -5, 10, 20)
    ]
    rows = pd.concat(documents).assign(item=lambda r: r["document"] + "/" + r["item"])
    [grouped] = result_of(rows, RANK)["comparisons"]
    [separate] = result_of(rows.drop(columns="document"), RANK)["comparisons"]
    assert grouped["high"] - grouped["low"] > 2 * (separate["high"] - separate["low"])


def test_a_file_without_raters_is_not_said_to_have_one():
    report = report_of(judgments(each=1, items=5).assign(rater="unknown"))
    assert "from unnamed raters" in report["methods"]
    assert not any("one rater" in warning for warning in report["warnings"])


def test_progress_is_reported():
    stages = []
    build_report(study(judgments()), lambda stage, done, total: stages.append(stage))
    assert {"Ranking systems", "Measuring agreement"} <= set(stages)
