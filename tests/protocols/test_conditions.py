import random

import pytest

from evalhub.core.items import Screen, ShownOutput
from evalhub.errors import InputError
from evalhub.protocols import InvalidAnswer, load_protocol

ONE = Screen([ShownOutput("a", "one two")], "source")
TWO = Screen([ShownOutput(key, key * 3) for key in "ab"], "source")
UNITS = Screen(ONE.outputs, "source", material={"content_units": ["x", "y", "z"]})
SPAN = {"start": 0, "end": 3, "severity": "major", "category": "Accuracy/Omission"}
SPANS = {"type": "spans", "categories": ["Accuracy/Omission", "Style"]}
OK = {"name": "ok", "type": "yes_no"}


def protocol(*questions, **settings):
    return load_protocol({"name": "own", "questions": questions, **settings})


def why(**show_if):
    return {"name": "why", "type": "text", "show_if": show_if}


def faults(own, screen, answers):
    with pytest.raises(InvalidAnswer) as refused:
        own.validate(screen, answers)
    return {(key, name) for key, entry in refused.value.errors.items() for name in entry}


@pytest.mark.parametrize(
    ("first", "wanted", "meets", "misses"),
    [
        ({"type": "yes_no"}, False, False, True),
        ({"type": "yes_no", "labels": ["对", "错"]}, "错", False, True),
        ({"type": "scale"}, [1, 2], 2, 3),
        ({"type": "scale", "minimum": -2}, "-2..0", 0, 1),
        ({"type": "scale", "labels": ["Bad", "Fair", "Good"]}, "bad", 1, 2),
        ({"type": "slider"}, "0..30", 29.5, 30.5),
        ({"type": "choice", "labels": ["True", "False"]}, False, "False", "True"),
        ({"type": "choice", "labels": ["1", "2"]}, 2, "2", "1"),
        ({"type": "choice", "labels": ["x", "y"], "multiple": True}, "y", ["x", "y"], ["x"]),
        ({"type": "choice", "labels": ["x", "y"], "multiple": True}, "none", [], ["x"]),
        ({"type": "text", "required": False}, "answered", "hm", " "),
        ({"type": "edit"}, "changed", "one", "one two\n"),
        (SPANS, "any", [SPAN], []),
        (SPANS, "major", [SPAN], [SPAN | {"severity": "minor"}]),
        (SPANS, "Accuracy", [SPAN], [SPAN | {"category": "Style"}]),
    ],
)
def test_a_question_is_required_where_asked_and_never_stored_elsewhere(
    first, wanted, meets, misses
):
    own = protocol(OK, first | {"name": "first"}, why(first=wanted))
    assert faults(own, ONE, {"a": {"ok": True, "first": meets}}) == {("a", "why")}
    assert "why" in own.validate(ONE, {"a": {"ok": True, "first": meets, "why": "w"}})["a"]
    assert "why" not in own.validate(ONE, {"a": {"ok": True, "first": misses, "why": "w"}})["a"]
    assert load_protocol(own.model_dump(mode="json")) == own


def test_an_answer_that_was_not_asked_for_opens_no_further_question():
    kind = {"name": "kind", "type": "choice", "labels": ["x", "y"], "show_if": {"ok": "no"}}
    own = protocol(OK, kind, why(kind="x"))
    assert own.validate(ONE, {"a": {"ok": True, "kind": "x", "why": "w"}}) == {"a": {"ok": True}}


def test_each_output_has_its_own_condition_and_the_screen_that_of_any():
    overall = why(ok="no") | {"name": "overall", "about": "screen"}
    rank = {"name": "rank", "type": "rank", "show_if": {"ok": "no"}}
    own = protocol(OK, why(ok="no"), overall, rank, outputs_per_screen=2)
    missing = faults(own, TWO, {"a": {"ok": True}, "b": {"ok": False}})
    assert missing == {("b", "why"), ("task", "overall"), ("a", "rank"), ("b", "rank")}
    assert own.validate(TWO, {"a": {"ok": True}, "b": {"ok": True}})


def test_an_optional_comparison_is_whole_or_absent_and_may_ask_about_a_tie():
    rank = {"name": "rank", "type": "rank", "required": False}
    own = protocol(OK, rank, why(rank="tie") | {"about": "screen"}, outputs_per_screen=2)
    ok = {"ok": True}
    assert own.validate(TWO, {"a": ok, "b": ok}) == {"a": ok, "b": ok}
    assert faults(own, TWO, {"a": ok | {"rank": 1}, "b": ok}) == {("a", "rank")}
    assert faults(own, TWO, {key: ok | {"rank": 1} for key in "ab"}) == {("task", "why")}


def test_parts_are_asked_about_one_by_one():
    each = {"each": "content_unit"}
    grade = {"name": "grade", "type": "scale", "show_if": {"ok": "yes"}} | each
    own = protocol({"name": "units", "type": "units"}, OK | each, grade)
    found = {"1": True, "2": False, "3": True}
    assert faults(own, UNITS, {"a": {"ok": found, "grade": {"1": 2}}}) == {("a", "grade")}
    stored = own.validate(UNITS, {"a": {"ok": found, "grade": {"1": 2, "2": 5, "3": 4}}})
    graded = {m.part: m.value for m in own.measure(UNITS, stored) if m.criterion == "grade"}
    assert graded == {"1": 2, "3": 4}


def test_a_question_that_waits_for_one_that_was_passed_over_blocks_nothing():
    first = {"name": "first", "type": "yes_no", "required": False}
    own = protocol(OK, first, {"name": "second", "type": "yes_no", "only_if": "first"})
    assert own.validate(ONE, {"a": {"ok": True}}) == {"a": {"ok": True}}


def test_a_mean_is_derived_only_from_all_that_it_draws_on():
    style = {"name": "style", "type": "yes_no", "show_if": {"ok": "yes"}}
    own = protocol(OK, style, derived=[{"name": "both", "of": ["ok", "style"]}])
    assert [one.criterion for one in own.measure(ONE, {"a": {"ok": False}})] == ["ok"]
    assert own.measure(ONE, {"a": {"ok": True, "style": False}})[-1].value == 0.5


def test_simulated_raters_answer_what_they_are_asked():
    own, rng = protocol(OK, why(ok="no")), random.Random(1)
    answers = [own.simulate(ONE, {"a": 0.5}, rng)["a"] for _ in range(20)]
    assert {(one["ok"], "why" in one) for one in answers} == {(True, False), (False, True)}


def test_a_condition_is_part_of_what_answers_mean_however_it_is_spelt():
    def meaning(**show_if):
        return protocol(OK, why(**show_if)).meaning()

    assert meaning(ok="No") == meaning(ok=False)
    assert len({meaning(), meaning(ok="no"), meaning(ok="yes")}) == 3


@pytest.mark.parametrize(
    ("questions", "message"),
    [
        ([why(ok="no"), OK], "must name an earlier question"),
        ([OK, why(ok="maybe")], "Nobody can answer maybe to ok. Choose from these: yes, no"),
        ([OK | {"type": "scale"}, why(ok="6..9")], r"1\.\.5"),
        ([OK | {"type": "scale"}, why(ok="yes")], r"1\.\.5"),
        ([OK, why() | {"show_if": "ok"}], "such as {correct: no}"),
        ([OK | {"required": False}, why(ok="no")], "must be required"),
        ([OK, why(ok="no") | {"type": "stopwatch"}], "before any answer"),
    ],
)
def test_a_condition_that_cannot_work_is_refused_with_the_fix(questions, message):
    with pytest.raises(InputError, match=message):
        protocol(*questions)
