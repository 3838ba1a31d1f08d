"""Training data, and exports as Parquet."""

import io
import json

import pyarrow.parquet
import pytest

from annotations.analysis.exports import export_judgments, export_table
from evalhub import analyze
from evalhub.core.criteria import Criterion
from evalhub.core.items import ItemRecord, OutputRecord
from evalhub.core.study import Design, Study, observation_frame
from evalhub.errors import InputError
from evalhub.formats.export import write_table
from evalhub.protocols.questions.gaps import NO_SUMMARY
from evalhub.release.preferences import preference_rows
from tests.support.campaigns import raters
from tests.support.site import outputs, score

SCORE, RANK = Criterion("q", "interval"), Criterion("q", "rank", higher_is_better=False)


def item(**fields):
    return ItemRecord("1", [OutputRecord(s, f"{s} says") for s in "ABC"], "Ask", **fields)


def rows_of(criterion, answers, given=None, decided=(), **columns):
    """`answers` has each rater's values for A, B and C."""
    rows = [
        {"item": "1", "system": system, "rater": rater, "task": rater, "criterion": "q"}
        | {"value": float(value), **{name: own.get(rater) for name, own in columns.items()}}
        for rater, values in answers.items()
        for system, value in zip("ABC", values, strict=False)
        if value is not None
    ]
    return preferences(rows, [criterion], decided, given)


def preferences(rows, criteria, decided=(), given=None, by=""):
    decisions = [{"criterion": "q", "part": ""} | one for one in decided]
    design = Design("rating", tuple(criteria), options={"adjudicated": decisions})
    rows = [row | {"output": row["system"].lower()} for row in rows]
    return preference_rows(Study(observation_frame(rows), design), [given or item()], by)


def pairs(rows):
    names = ("chosen_votes", "rejected_votes", "tie_votes", "margin")
    return {r["chosen_system"] + r["rejected_system"]: tuple(map(r.get, names)) for r in rows}


def test_a_ranking_gives_each_decided_pair_once():
    rows = rows_of(RANK, {"x": (1, 2, 2), "y": (1, 2, 2), "z": (2, 1, 3)})
    assert pairs(rows) == {"AB": (2, 1, 0, pytest.approx(1 / 3)), "AC": (3, 0, 0, 1)}
    # TRL's standard preference format, with an explicit prompt.
    assert list(rows[0].items())[:3] == [
        ("prompt", "Ask"),
        ("chosen", "A says"),
        ("rejected", "B says"),
    ]


def test_the_rows_keep_their_order_however_the_outputs_were_stored():
    backwards = ItemRecord("1", item().outputs[::-1], "Ask")
    assert list(pairs(rows_of(RANK, {"x": (1, 2, 3)}, backwards))) == ["AB", "AC", "BC"]


def test_scores_compare_within_a_rater_and_follow_the_direction():
    answers = {"x": (90, 70, None), "y": (30, 20, None), "harsh": (5, None, None)}
    assert pairs(rows_of(SCORE, answers)) == {"AB": (2, 0, 0, 15)}
    errors = Criterion("q", "interval", higher_is_better=False)
    assert pairs(rows_of(errors, answers)) == {"BA": (2, 0, 0, 15)}


def test_ties_controls_and_excluded_raters_decide_nothing():
    assert rows_of(RANK, {"x": (1, 2), "y": (2, 1)}) == []
    answers = {"x": (1, 2), "y": (2, 1), "z": (2, 1)}
    rows = rows_of(RANK, answers, excluded={"y": True}, kind={"z": "repeat"})
    assert pairs(rows) == {"AB": (1, 0, 0, 1)}


def test_a_decision_overrules_the_votes_as_it_does_in_the_gold():
    answers = {"x": (1, 2, 3), "y": (1, 2, 3)}
    decided = [
        {"output": "a", "rival": "b", "value": "loss"},
        {"output": "b", "rival": "c", "value": "tie"},
    ]
    assert pairs(rows_of(RANK, answers, decided=decided)) == dict.fromkeys(
        ["BA", "AC"], (2, 0, 0, 1)
    )
    rows = rows_of(SCORE, {"x": (90, 70)}, decided=[{"output": "a", "value": 40}])
    assert pairs(rows) == {"BA": (1, 0, 0, 30)}


def test_a_rubric_counts_faults_against_an_output_and_follows_decided_checks():
    met = Criterion("q", "binary", scorer="checks")
    criteria = [Criterion("rubric", "interval", derived_from=("q",)), met]
    about = {"item": "1", "rater": "x"}
    checks = [{"part": "1", "check_weight": 1}, {"part": "2", "check_weight": -1}]
    rows = [
        about | one | {"system": name, "criterion": "q", "unit_worth": one["check_weight"]}
        for name in "AB"
        for one in checks
    ]
    rows += [about | {"system": name, "criterion": "rubric"} for name in "AB"]
    rows = [row | {"value": v} for row, v in zip(rows, [1.0, 1, 1, 0, 0, 1], strict=True)]
    decided = [{"output": "a", "part": "2", "value": 0}, {"output": "b", "part": "1", "value": 0}]
    for name in ("rubric", "q"):
        assert list(pairs(preferences(rows, criteria, by=name))) == ["BA"]
        assert list(pairs(preferences(rows, criteria, decided, by=name))) == ["AB"]


def test_a_post_edit_is_preferred_to_what_it_corrects():
    def edited(text, *decided):
        hter = Criterion("q", "interval", higher_is_better=False, scorer="hter")
        extra = {"edit": {"x": text}, "untouched": {"x": int(text == "A says")}}
        rows = rows_of(hter, {"x": (0.5,)}, decided=decided, **extra)
        return [(row["chosen"], row["rejected"], row["margin"]) for row in rows]

    assert edited("A said") == [("A said", "A says", 0.5)]
    assert edited("A says") == edited("[withheld]") == edited("[name] said") == []
    assert edited("A said", {"output": "a", "value": 0}) == []
    decision = {"output": "a", "value": 0.25, "edit": "A spoke"}
    assert edited("A said", decision) == edited("A says", decision) == [("A spoke", "A says", 0.25)]


def test_the_shannon_games_empty_baseline_is_no_text_to_learn_from():
    given = ItemRecord("1", [OutputRecord("A", "A says"), OutputRecord(NO_SUMMARY, "")], "Ask")
    about = {"item": "1", "rater": "x", "criterion": "q"}
    rows = [about | {"system": "A", "value": 0.0}, about | {"system": NO_SUMMARY, "value": 1.0}]
    assert preferences(rows, [SCORE], given=given) == []


def test_a_conversation_stays_messages():
    turns = [("user", "Hi"), ("assistant", "Hello"), ("user", "Ask")]
    context = [{"role": role, "text": text, "source": ""} for role, text in turns]
    [row] = rows_of(RANK, {"x": (2, 1)}, item(context=context))
    assert row["prompt"] == [{"role": role, "content": text} for role, text in turns]
    assert row["chosen"] == [{"role": "assistant", "content": "B says"}]


def test_labels_give_no_preferences():
    with pytest.raises(InputError, match="no order"):
        rows_of(Criterion("q", "nominal"), {"x": (1, 2)})


def test_parquet_holds_what_the_other_formats_do(launch, tmp_path):
    campaign = launch(outputs("AB", 4), raters_per_item=2)
    for rater in raters(campaign, 2):
        rater.answer(lambda task: score(ord(task["outputs"][0]["text"][0]) % 100)(task))
    for what in ("preferences", "gold"):
        lines = b"".join(export_table(campaign, what, "jsonl")).splitlines()
        table = pyarrow.parquet.read_table(
            io.BytesIO(b"".join(export_table(campaign, what, "parquet")))
        )
        assert table.to_pylist() == list(map(json.loads, lines)) != []
    reports = []
    for format in ("csv", "parquet"):
        (tmp_path / f"j.{format}").write_bytes(b"".join(export_judgments(campaign, format)))
        reports.append(analyze(tmp_path / f"j.{format}").criteria)
    assert reports[0] == reports[1]


def test_a_parquet_column_takes_the_type_that_holds_all_its_rows():
    rows = [{"a": None, "b": 1, "c": 1}, {"a": [{"x": 1}], "b": 0.5, "c": "one"}]
    table = pyarrow.parquet.read_table(io.BytesIO(b"".join(write_table(rows, "abc", "parquet"))))
    assert table.to_pydict() == {"a": [None, [{"x": 1}]], "b": [1, 0.5], "c": ["1", "one"]}
