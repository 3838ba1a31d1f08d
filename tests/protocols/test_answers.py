import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalhub.core.items import Screen, ShownOutput
from evalhub.protocols import InvalidAnswer, load_protocol

ONE = Screen(
    [ShownOutput("a", "Das Haus 🏠 ist klein")], "The house is small", "Das Haus ist klein"
)
THREE = Screen([ShownOutput(key, key * 3) for key in "abc"], "source")


def values(name, answers, screen=ONE, **overrides):
    protocol = load_protocol(name, **overrides)
    measured = protocol.measure(screen, protocol.validate(screen, answers))
    return {(one.key, one.criterion): one.value for one in measured}


def test_the_documented_answers_are_measured():
    assert values("rating", {"a": {"adequacy": 4, "fluency": 5.0}}) == {
        ("a", "adequacy"): 4,
        ("a", "fluency"): 5,
    }
    assert values("direct_assessment", {"a": {"score": 73.5}}) == {("a", "score"): 73.5}
    assert values("classification", {"a": {"label": "entailed"}}) == {("a", "label"): "entailed"}
    ranks = {"a": {"rank": 1}, "b": {"rank": 3}, "c": {"rank": 1}}
    assert list(values("ranking", ranks, THREE).values()) == [1, 3, 1]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ({"sensible": True, "specific": True}, [1, 1, 1]),
        ({"sensible": True, "specific": False}, [1, 0, 0.5]),
        ({"sensible": False, "specific": True}, [0, 0, 0]),
        ({"sensible": False}, [0, 0, 0]),
    ],
)
def test_a_reply_that_makes_no_sense_is_not_specific(answer, expected):
    assert list(values("ssa", {"a": answer}).values()) == expected


def test_several_labels_are_a_criterion_each():
    found = values("classification", {"a": {"label": ["1"]}}, labels=[1, "no"], multiple=True)
    assert found == {("a", "label:1"): "yes", ("a", "label:no"): "no"}


def span(start=0, end=3, **more):
    return {"start": start, "end": end, "severity": "minor", **more}


@pytest.mark.parametrize(
    ("name", "answers"),
    [
        *[
            ("direct_assessment", {"a": {"score": score}})
            for score in (999, -1, True, "73", None, float("nan"), float("inf"), [5], 10**400)
        ],
        ("direct_assessment", {}),
        ("direct_assessment", [1]),
        ("direct_assessment", {"a": 5}),
        ("direct_assessment", {"a": {"score": 5, "other": 1}}),
        ("direct_assessment", {"a": {"score": 5}, "b": {"score": 5}}),
        ("direct_assessment", {"a": {"score": 5}, "task": {"score": 5}}),
        ("rating", {"a": {"adequacy": 4}}),
        ("rating", {"a": {"adequacy": 4.5, "fluency": 4}}),
        ("rating", {"a": {"adequacy": 0, "fluency": 4}}),
        ("ssa", {"a": {"sensible": 1, "specific": 0}}),
        ("ssa", {"a": {"sensible": True}}),
        ("ssa", {"a": {"sensible": False, "specific": "no"}}),
        ("classification", {"a": {"label": "Entailed"}}),
        ("classification", {"a": {"label": ["entailed"]}}),
        *[("post_edit", {"a": {"edit": e}}) for e in ("a\0", "\ud83d", " ", 5, "word " * 5000)],
        ("mqm", {"a": {"errors": [span()]}}),
        ("mqm", {"a": {"errors": [span(category="Other")] * 201}}),
        *[
            ("esa", {"a": {"score": 5, "errors": [one]}})
            for one in (span(3, 3), span(0, 21), span(-1), span(side="source"), span(severity="x"))
        ],
    ],
)
def test_a_bad_answer_is_refused(name, answers):
    with pytest.raises(InvalidAnswer):
        load_protocol(name).validate(ONE, answers)


def test_errors_name_the_output_and_the_question():
    with pytest.raises(InvalidAnswer) as caught:
        load_protocol("ranking").validate(THREE, {"a": {"rank": 1}, "b": {"rank": 4}})
    assert caught.value.errors == {
        "b": {"rank": "Give a number from 1 to 3."},
        "c": {"rank": "This needs an answer."},
    }


def test_mqm_weights():
    errors = [
        span(category="Fluency/Punctuation"),
        span(category="Fluency/Punctuation", severity="major"),
        span(category="Source error", side="source"),
        span(0, 20, category="Non-translation"),
    ]
    assert values("mqm", {"a": {"errors": errors}}) == {("a", "mqm"): pytest.approx(31.1)}
    assert values("mqm", {"a": {"errors": errors}}, weights={"major": 10, "Source error": 0}) == {
        ("a", "mqm"): pytest.approx(35.1)
    }
    assert values("mqm", {"a": {"errors": []}}) == {("a", "mqm"): 0}


NAMES = st.sampled_from(["start", "end", "side", "severity", "category", "1", "text", "in"])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(NAMES, inner, max_size=3),
    max_leaves=5,
)


@pytest.mark.parametrize("name", ["rating", "ssa", "post_edit", "classification", "esa", "mqm"])
@given(value=JSON)
def test_any_json_is_cleaned_or_refused(name, value):
    protocol = load_protocol(name)
    answers = protocol.simulate(ONE, {"a": 0.5}, random.Random(1))
    for question in protocol.questions:
        try:
            cleaned = protocol.validate(ONE, {"a": answers["a"] | {question.name: value}})
        except InvalidAnswer:
            continue
        assert protocol.validate(ONE, json.loads(json.dumps(cleaned, allow_nan=False))) == cleaned


def test_the_same_mark_twice_counts_once_but_two_omissions_are_two():
    errors = 2 * [span(severity="major"), {"side": "missing", "severity": "minor"}]
    assert values("esa", {"a": {"errors": errors, "score": 5}})["a", "errors"] == 7
