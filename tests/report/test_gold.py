import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from evalhub.core.criteria import Criterion
from evalhub.core.items import Screen, ShownOutput
from evalhub.core.study import Design, Study, observation_frame
from evalhub.protocols import load_protocol
from evalhub.report.build import build_report
from evalhub.report.gold import GOLD_COLUMNS, GOLD_METHODS, gold_table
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


def ssa_study(answers, protocol="ssa", **design):
    """`answers` has a list for each item: 0, 1 for sensible alone, or 2 for specific too."""
    rows = [
        row | {"criterion": name, "value": float(value), "output": row["item"], "system": "A"}
        for row in votes(*answers)
        for name, value in (
            ("sensible", row["value"] > 0),
            ("specific", row["value"] > 1),
            ("ssa", row["value"] / 2),
        )
    ]
    criteria = load_protocol(protocol).criteria()
    return Study(observation_frame(rows), Design("mine", criteria, **design))


def by_criterion(gold):
    return gold.pivot(index="item", columns="criterion", values="value").astype(float)


@settings(max_examples=15)
@given(
    st.lists(st.lists(st.integers(0, 2), min_size=1, max_size=4), min_size=1, max_size=6),
    st.sampled_from(["ssa", "interactive_ssa"]),
    st.sampled_from(GOLD_METHODS),
)
@example([[0, 0, 2]], "ssa", "auto")
@example([[0, 2], [0, 0], [2, 2], [1, 2]], "ssa", "mace")
def test_ssa_gold_follows_from_its_parts(answers, protocol, method):
    gold = by_criterion(gold_table(ssa_study(answers, protocol, gold=method)))
    assert (gold["specific"] <= gold["sensible"]).all()
    assert gold["ssa"].tolist() == pytest.approx((gold["sensible"] + gold["specific"]) / 2)


@pytest.mark.parametrize(
    ("answers", "criterion", "value"), [([2, 2], "sensible", 0), ([0, 0], "specific", 1)]
)
def test_an_adjudication_carries_over_to_what_it_implies(answers, criterion, value):
    decided = [{"output": "1", "criterion": criterion, "part": "", "value": value}]
    gold = gold_table(ssa_study([answers], options={"adjudicated": decided}))
    assert gold["value"].tolist() == [value] * 3


def test_a_pyramid_score_is_the_weight_of_the_units_that_the_gold_finds():
    protocol = load_protocol("pyramid")
    units = [{"text": "Heavy", "weight": 3}, {"text": "Light", "weight": 1}]
    material = {"content_units": units, "reference_count": 3}
    screen = Screen(outputs=[ShownOutput("a", "A summary.")], material=material)
    question = protocol.questions_on(screen)[0].name
    rows = [
        {"item": "1", "system": "A", "rater": rater, "part": one.part, "value": one.value}
        | {"criterion": one.criterion, **one.extra}
        for rater, light in (("x", False), ("y", False), ("z", True))
        for one in protocol.measure(screen, {"a": {question: {"1": True, "2": light}}})
    ]
    gold = gold_table(Study(observation_frame(rows), Design("pyramid", protocol.criteria())))
    assert gold["value"].tolist() == pytest.approx([3 / (3 + 1 / 3), 1, 0])


def test_a_comment_names_its_rater_and_leaves_the_outputs_text_alone():
    rows = votes([40, 60], system="A", criterion="score")
    rows += votes(["Too long."], system="A", criterion="comment")
    outputs = pd.DataFrame([{"item": "1", "system": "A", "output": "o", "text": "The output."}])
    design = Design("rating", (SCORE, Criterion("comment", "text")))
    gold = gold_table(Study(observation_frame(rows), design, outputs))
    assert gold[["value", "rater", "text"]].values.tolist() == [
        [50, None, "The output."],
        ["Too long.", "r0", "The output."],
    ]


def test_pairs_have_their_winner_in_the_gold():
    ranks = {
        "1": ["AB", "AB", "BA"],
        "2": ["AB", "BA"],
        "3": ["AB", "BC", "AC"],
        "4": ["AB", "BC", "CA"],
    }
    rows = [
        {"item": item, "rater": f"r{rater}", "system": system, "value": rank}
        for item, orders in ranks.items()
        for rater, order in enumerate(orders)
        for rank, system in enumerate(order, 1)
    ]
    gold = gold_table(study(rows, RANK)).set_index(["item", "system"])
    assert gold["winner"].xs("B", level="system").tolist() == ["A", "tie", "A", None]
    assert gold.loc["3", "B"][["beats", "ties_with", "loses_to"]].tolist() == [
        '["C"]',
        "[]",
        '["A"]',
    ]
