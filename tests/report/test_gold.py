import pandas as pd
import pytest

from evalhub.criteria import Criterion
from evalhub.report.build import build_report
from evalhub.report.gold import GOLD_COLUMNS, gold_table
from tests.report.studies import LABEL, RANK, SCORE, judgments, study


def votes(*items, **more):
    return [
        {"item": str(item), "rater": f"r{rater}", "value": value} | more
        for item, values in enumerate(items, 1)
        for rater, value in enumerate(values)
    ]


def test_labels_keep_their_spelling_and_a_tie_shows_in_the_confidence():
    gold = gold_table(study(votes(["007", "007", "NA"], ["NA", "007"]), LABEL, gold="majority"))
    assert tuple(gold.columns[:7]) == GOLD_COLUMNS
    assert gold["value"][0] == "007"
    assert gold["confidence"].tolist() == pytest.approx([2 / 3, 0.5])
    assert gold["n"].tolist() == [3, 2]


def test_a_shared_output_has_a_row_for_each_system_and_each_vote_counts_once():
    rows = [*votes([10, 30], system="A", output="o"), *votes([10, 30], system="B", output="o")]
    rows += [
        {"item": "1", "system": "A", "output": "o", "rater": "x", "value": 99, "excluded": True}
    ]
    rows += [
        {"item": "1", "system": "A", "output": "o", "rater": "r0", "value": 0, "kind": "repeat"}
    ]
    gold = gold_table(study(rows))
    assert gold[["system", "value", "n"]].values.tolist() == [["A", 20, 2], ["B", 20, 2]]


def test_a_harsh_rater_does_not_lower_the_items_that_only_they_saw():
    rows = judgments(gaps=(0,), items=120, raters=4, each=2)
    harsh = rows.assign(value=rows["value"] - 20 * (rows["rater"] == "r0"))
    before, after = gold_table(study(rows)), gold_table(study(harsh))
    assert (after["value"] - before["value"]).astype(float).std() < 0.5
    assert (after["raw"] - before["raw"]).astype(float).std() > 4
    assert after["item"].tolist()[:3] == ["0", "1", "2"]


def test_known_answers_teach_the_model_whom_to_trust_and_get_no_gold():
    checks = votes(*[["yes", "no", "no"], ["no", "yes", "yes"]] * 8, kind="gold")
    for row in checks:
        row |= {"expected": "yes" if int(row["item"]) % 2 else "no", "item": "check" + row["item"]}
    real = votes(["yes", "no", "no"])
    assert gold_table(study(real, LABEL, gold="mace"))["value"].tolist() == ["no"]
    assert gold_table(study(real + checks, LABEL, gold="mace"))["value"].tolist() == ["yes"]


def test_an_adjudicated_label_wins_and_is_marked_even_without_judgments():
    rows = [row | {"output": "o" + row["item"]} for row in votes(["no", "no"], ["no", "no"])]
    outputs = [{"item": n, "system": "", "output": f"o{n}"} for n in "123"]
    decided = [
        {"output": o, "criterion": "label", "part": "", "value": "yes"} for o in ("o2", "o3")
    ]
    gold = gold_table(
        study(rows, LABEL, outputs, gold="majority", options={"adjudicated": decided})
    )
    assert gold[["item", "value", "n", "method", "adjudicated"]].values.tolist() == [
        ["1", "no", 2, "majority", False],
        ["2", "yes", 2, "adjudicated", True],
        ["3", "yes", 0, "adjudicated", True],
    ]


def test_post_editing_gold_has_the_mean_rate_and_the_most_typical_edit():
    hter = Criterion("hter", "interval", higher_is_better=False)
    edits = ["rewritten", "修改", "untouched"]
    rows = [row | {"edit": edit} for row, edit in zip(votes([0.9, 0.3, 0.0]), edits, strict=True)]
    [gold] = gold_table(study(rows, hter)).to_dict("records")
    assert (gold["value"], gold["edit"]) == (pytest.approx(0.4), "修改")


def test_writing_gold_is_every_text():
    text = Criterion("text", "text")
    written = study(votes(["One.", "Two."]), text)
    gold = gold_table(written)
    assert sorted(gold["value"]) == sorted(gold["text"]) == ["One.", "Two."]
    assert "2 raters wrote texts for 1 item" in build_report(written)["answer"]


def test_ranking_gold_is_the_mean_rank():
    rows = judgments(RANK, items=5)
    gold = gold_table(study(rows, RANK)).set_index(["item", "system"])
    pd.testing.assert_series_equal(
        gold["value"].astype(float),
        rows.groupby(["item", "system"])["value"].mean(),
        check_index=False,
    )
    assert gold["confidence"].between(1 / 3, 1).all()


def test_a_gold_method_that_does_not_suit_the_scale_is_replaced_with_a_warning():
    report = build_report(study(judgments(), SCORE, gold="mace"))
    assert report.criteria["score"]["gold"]["method"] == "mean"
    assert any("mace does not suit" in warning for warning in report.warnings)


def test_no_judgments_give_an_empty_table():
    assert gold_table(study(judgments().iloc[:0])).empty
