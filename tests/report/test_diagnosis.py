import pandas as pd

from evalhub.report.build import build_report
from tests.report.studies import RANK, SCORE, judgments, outputs_of, study


def diagnosis_of(rows, criterion=SCORE, **design):
    return build_report(study(rows, criterion, **design)).criteria[criterion.name]["diagnosis"]


def test_each_value_of_a_tag_has_its_own_ranking():
    news = judgments(gaps=(10, 0)).assign(domain="news")
    chat = judgments(gaps=(0, 10), seed=1).assign(domain="chat", item=lambda r: "c" + r["item"])
    rows = pd.concat([news, chat]).assign(family=lambda r: r["system"], note=lambda r: r["item"])
    by_tag = diagnosis_of(rows, tags=("domain", "family", "note"))["by_tag"]
    assert list(by_tag) == ["domain"]
    leaders = {g["value"]: g["systems"][0] for g in by_tag["domain"]["groups"]}
    assert (leaders["news"]["name"], leaders["chat"]["name"]) == ("A", "B")
    assert leaders["chat"]["rank_range"] == [1, 1]


def test_a_numeric_tag_is_cut_in_thirds_and_many_documents_get_plain_means():
    rows = judgments(items=60).assign(words=lambda r: r["item"])
    rows["document"] = (rows["item"].astype(int) // 3).astype(str)
    by_tag = diagnosis_of(rows, tags=("words",))["by_tag"]
    assert [g["value"] for g in by_tag["words"]["groups"]] == ["0–19", "20–39", "40–59"]
    assert not by_tag["document"]["tested"]
    assert len(by_tag["document"]["groups"]) == 20


def test_the_worst_loss_is_shown_beside_the_best_rival():
    rows = judgments(gaps=(30, 15, 0))
    rows.loc[(rows["item"] == "7") & (rows["system"] == "A"), "value"] = 0
    outputs = outputs_of(rows, lambda item, system: f"{system} says {item}")
    worst = next(x for x in diagnosis_of(rows, outputs=outputs)["losses"] if x["system"] == "A")
    assert (worst["item"], worst["text"], worst["best"]["text"]) == ("7", "A says 7", "B says 7")


def test_a_verdict_that_rests_on_one_rater_names_them():
    assert diagnosis_of(judgments())["drop_one_rater"]["value"] is True
    rows = judgments(gaps=(6, 0), raters=6, items=60)
    rows.loc[(rows["rater"] == "r3") & (rows["system"] == "A"), "value"] -= 30
    found = diagnosis_of(rows)["drop_one_rater"]
    assert [change["rater"] for change in found["changes"]] == ["r3"]


def test_length_bias_is_the_share_of_pairs_that_the_longer_output_wins():
    rows = judgments(gaps=(0, 0))
    means = rows.pivot_table("value", "item", "system")
    outputs = outputs_of(rows, lambda item, system: "long text" if system == "B" else "short")
    found = diagnosis_of(rows, outputs=outputs)["length_bias"]
    assert found["value"] == (means["B"] > means["A"]).sum() / (means["B"] != means["A"]).sum()
    assert found["low"] < 0.5 < found["high"]


def test_raters_who_favour_the_first_position_are_found_out():
    rows = judgments(RANK, gaps=(0, 0))
    fair = diagnosis_of(rows, RANK)["position_bias"]
    assert fair["low"] < 0.5 < fair["high"]
    report = build_report(study(rows.assign(value=rows["position"] + 1), RANK))
    assert report.criteria["rank"]["diagnosis"]["position_bias"]["value"] == 1
    assert any("Order on the screen" in warning for warning in report.warnings)
