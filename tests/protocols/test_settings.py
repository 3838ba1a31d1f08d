import json

import pytest

from annotations.analysis.exports import export_gold
from evalhub.core.items import ItemRecord, OutputRecord, Screen, ShownOutput, Turn
from evalhub.errors import InputError
from evalhub.formats.campaign_reading import parse_campaign
from evalhub.formats.items import read_items
from evalhub.protocols import InvalidAnswer, InvalidValue, example_path, load_protocol
from evalhub.protocols.chat import chat_statistics
from evalhub.protocols.derived import pyramid_score
from evalhub.protocols.wording import preset_wording
from tests.support.campaigns import raters

SCREEN = Screen([ShownOutput("a", "output")], "source", "reference")


def turns(*texts):
    roles = ["user", "assistant"] * len(texts)
    return [Turn(role=role, text=text, source="") for role, text in zip(roles, texts, strict=False)]


def test_points_respread_the_labels():
    def labels(points):
        return load_protocol("adequacy_fluency", points=points).questions[0].point_labels()

    assert labels(3) == ["Unreadable", "Awkward", "Flawless"]
    assert labels(7) == ["Unreadable", "", "", "Awkward", "", "", "Flawless"]


def test_bare_names_take_the_presets_kind_of_question():
    protocol = load_protocol("pairwise", questions=["helpfulness", {"name": "safety"}])
    assert [(one.name, one.level) for one in protocol.criteria()] == [
        ("helpfulness", "rank"),
        ("safety", "rank"),
    ]
    assert {question.style for question in protocol.questions} == {"pair"}
    assert [one.name for one in load_protocol("ssa", questions=["sensible"]).criteria()] == [
        "sensible"
    ]


@pytest.mark.parametrize(
    ("name", "overrides", "message"),
    [
        ("pairwize", {}, "pairwise"),
        ("rating", {"point": 7}, "no such setting"),
        ("rating", {"points": 1}, "points"),
        ("rating", {"questions": ["a", "a"]}, "same name"),
        ("rating", {"questions": "fluency"}, "must be a list"),
        ("rating", {"questions": [{"name": "a", "type": ["x"]}]}, "not valid"),
        ("rating", {"questions": [{"name": "a", "scorer": "nope"}]}, "scorer"),
        ("ssa", {"questions": [{"name": "a", "each": "turn"}]}, "needs a live"),
        ("direct_assessment", {"labels": ["a", "b"]}, "has none"),
        ("pairwise", {"outputs_per_screen": 3}, "2 for a pair"),
        ("mqm", {"severities": ["critical"]}, "critical a weight"),
        ("ssa", {"questions": ["specific"]}, "only_if"),
        ("chat_quality", {"chat": {"max_turns": 4}}, "room"),
    ],
)
def test_a_setting_that_cannot_work_is_explained(name, overrides, message):
    with pytest.raises(InputError, match=message):
        load_protocol(name, **overrides)


def test_meaning_follows_scales_and_not_wording():
    def meaning(**overrides):
        return load_protocol("rating", **overrides).meaning()

    reworded = ["fluency", {"name": "adequacy", "prompt": "Is the meaning kept?"}]
    assert meaning(instructions="Other words", questions=reworded) == meaning()
    assert len({meaning(), meaning(points=7), meaning(show="reference")}) == 3


@pytest.mark.parametrize(
    ("name", "overrides", "source", "shown"),
    [
        ("direct_assessment", {}, "source", ("source", None)),
        ("direct_assessment", {}, "", ("", "reference")),
        ("direct_assessment", {"show": "reference"}, "source", (None, "reference")),
        ("reading_time", {}, "source", (None, None)),
    ],
)
def test_a_task_holds_only_what_the_protocol_shows(name, overrides, source, shown):
    task = load_protocol(name, **overrides).present(Screen(SCREEN.outputs, source, "reference"))
    assert (task["source"], task["reference"]) == shown


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("caption_quality", "no picture"),
        ("comprehension", "no questions"),
        ("pyramid", "needs references"),
        ("task_dialogue", "no goal"),
        ("esa", "suggested span for A"),
    ],
)
def test_an_item_that_lacks_what_is_asked_about_is_named(name, message):
    output = OutputRecord("A", "short", material={"spans": [{"start": 0, "end": 9}]})
    with pytest.raises(InputError, match=f"Item 7 .*{message}"):
        load_protocol(name).check_item(ItemRecord("7", [output]))


def test_best_worst_wants_one_of_each():
    screen = Screen([ShownOutput(key, key) for key in "abcd"])
    answers = {key: {"rank": rank} for key, rank in zip("abcd", [1, 1, 2, 3], strict=True)}
    with pytest.raises(InvalidAnswer):
        load_protocol("best_worst").validate(screen, answers)


def test_the_pyramid_score_of_an_ideal_summary_is_one():
    # Four references hold 12 units between them, so the ideal summary has the three heaviest.
    weights = [4, 3, 2, 1, 1, 1]
    assert pyramid_score(9, weights, 4) == 1
    assert pyramid_score(3, weights, 4) == pytest.approx(1 / 3)


def test_a_chat_keeps_its_opening_and_its_limits():
    protocol = load_protocol("task_dialogue", chat={"max_turns": 4})
    screen = Screen(SCREEN.outputs, material={"opening": "Hello"})
    assert protocol.chat.clean_turn(screen, "Something else") == "Hello"
    with pytest.raises(InvalidAnswer) as caught:
        protocol.validate(screen, {})
    assert "at least 2 turns" in caught.value.errors["task"]["chat"]
    screen.context = turns("a", "b", "c", "d")
    with pytest.raises(InvalidValue, match="last turn"):
        protocol.chat.clean_turn(screen, "More")


def test_repetition_and_questions_are_counted_in_the_bots_turns_only():
    counted = chat_statistics(turns("I like tea?", "I like tea.", "So?", "I like cats. 你呢？"))
    assert (counted["turns"], counted["question_rate"]) == (4, 0.5)
    assert counted["repetition_rate"] == pytest.approx(1 / 6)


def test_the_wording_to_translate_reaches_into_questions():
    wording = preset_wording()
    assert {"Flawless", "Nonsense", "Mistranslation", "minor", "Entailed"} <= set(wording)
    assert load_protocol("esa").instructions in wording
    assert not {"entailed", "adequacy", "scale"} & set(wording)


@pytest.mark.parametrize("role", ["output", "reference"])
def test_written_texts_serve_a_later_campaign(launch, tmp_path, role):
    campaign = launch(example_path("writing"))
    raters(campaign, 1)[0].answer(lambda task: {"a": {"text": task["source"].upper()}})
    (tmp_path / "written.csv").write_bytes(b"".join(export_gold(campaign)))
    new = [json.dumps({"item": n, "output": "new"}) for n in range(1, 21)]
    (tmp_path / "new.jsonl").write_text("\n".join(new))
    data = {
        "output": {"table": "written.csv"},
        "reference": {"systems": {"new": "new.jsonl"}, "references": ["written.csv"]},
    }[role] | {"columns": {role: "value"}}
    [spec] = parse_campaign({"name": "later", "protocol": "rating", "data": data})
    items = list(read_items(spec, tmp_path))
    texts = [item.references[0] if role == "reference" else item.outputs[0].text for item in items]
    assert len(texts) == 20
    assert texts == [item.source.upper() for item in items]
