import json
import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalhub.core.items import Screen, ShownOutput
from evalhub.errors import InputError
from evalhub.outbound.judge import Judge, orders
from evalhub.protocols import load_protocol

SETTINGS = {"url": "http://127.0.0.1/v1", "model": "m"}


def screen(count=1):
    return Screen([ShownOutput(key, f"今天 {key} 很好") for key in "abcd"[:count]], "Source", "Ref")


@pytest.mark.parametrize(
    "name", ["rating", "direct_assessment", "ssa", "post_edit", "ranking", "best_worst"]
)
def test_it_asks_the_campaigns_questions_and_reads_their_answers(name):
    protocol = load_protocol(name)
    judge, shown = Judge(SETTINGS, protocol), screen(min(4, protocol.outputs_per_screen))
    prompt = judge.request(shown)["messages"][1]["content"]
    assert all(question["prompt"] in prompt for question in protocol.present(shown)["questions"])
    assert "今天 a 很好" in prompt
    answers = protocol.simulate(shown, dict.fromkeys("abcd", 0.5), random.Random(1))
    assert judge.answers_in(f"First {{thoughts}}. {json.dumps(answers)}", shown) == answers


def test_quoted_errors_become_spans():
    errors = [{"text": "很好", "severity": "major"}, {"text": "", "severity": "minor"}]
    protocol = load_protocol("esa")
    reply = json.dumps({protocol.questions[0].name: errors, "score": 50})
    spans = Judge(SETTINGS, protocol).answers_in(reply, screen())["a"][protocol.questions[0].name]
    assert [(span["side"], span["start"], span["end"]) for span in spans] == [
        ("missing", None, None),
        ("output", 5, 7),
    ]


def test_a_comparison_is_also_shown_reversed_under_the_same_keys():
    (_first, _places), (second, places) = orders(screen(3))
    assert [(output.key, output.text[3]) for output in second.outputs] == list(
        zip("abc", "cba", strict=True)
    )
    assert places == {"a": 2, "b": 1, "c": 0}
    assert len(orders(screen())) == 1


@given(
    st.lists(st.sampled_from(['{"a":', '{"score":', "}", "101", "NaN", '"x"', "[", "]", "null"]))
)
def test_no_malformed_reply_becomes_an_answer(pieces):
    judge = Judge(SETTINGS, load_protocol("direct_assessment"))
    assert judge.answers_in(" ".join(pieces), screen()) is None


@pytest.mark.parametrize(
    ("kind", "reply", "value"),
    [
        ("yes_no", "No.", False),
        ("scale", "4", 4),
        ("scale", "4 or 5", None),
        ("yes_no", "Yes, but no", None),
    ],
)
def test_a_single_question_may_get_a_bare_answer(kind, reply, value):
    protocol = load_protocol("rating", questions=[{"name": "q", "type": kind, "prompt": "Good?"}])
    found = Judge(SETTINGS, protocol).answers_in(reply, screen())
    assert found == (None if value is None else {"a": {"q": value}})


def test_wrong_settings_are_named():
    with pytest.raises(InputError, match="max_call"):
        Judge(SETTINGS | {"max_call": 3}, load_protocol("rating"))


TRACE = [
    {"role": "system", "text": "Keep this to yourself."},
    {"role": "user", "text": "Cancel it."},
    {
        "role": "assistant",
        "text": "",
        "reasoning": "Let me think.",
        "calls": [{"name": "cancel", "arguments": "A-1", "result": "No such order"}],
    },
    {"role": "assistant", "text": "It is **cancelled**. Bye [1]."},
]
SEEN = ["Cancel it.", "A-1", "No such order", "It is **cancelled**.", "It rained."]


@pytest.mark.parametrize(
    ("name", "changes", "asked"),
    [
        ("agent_trace", {}, '"step": 2'),
        ("rubric", {}, "Is polite."),
        ("factuality", {}, '"text": "Bye [1]."'),
        ("factuality", {"outputs_per_screen": 2}, "Output b:"),
        ("pairwise", {"both_bad": True, "strength": True}, "2 for both if both are bad"),
        ("pairwise", {"questions": [{"name": "reply", "each": "turn"}]}, "replies in turn 1"),
    ],
)
def test_it_gets_what_raters_get_of_a_trace_and_no_more(name, changes, asked):
    protocol = load_protocol(name, markdown=True, **changes)
    keys = "ab"[: protocol.outputs_per_screen]
    outputs = [ShownOutput(key, TRACE[-1]["text"], [], {"conversation": TRACE}) for key in keys]
    material = {"rubric": [{"text": "Is polite.", "weight": 7}], "passages": ["It rained."]}
    judge, shown = Judge(SETTINGS, protocol), Screen(outputs, material=material)
    prompt = judge.request(shown)["messages"][1]["content"]
    assert [text for text in [*SEEN, asked] if text not in prompt] == []
    assert not re.search("yourself|Let me think|weight|<strong>", prompt)
    answers = protocol.simulate(shown, {"a": 0, "b": 0.9}, random.Random(1))
    assert judge.answers_in(json.dumps(answers), shown) == answers
