"""The presets' words are translated, and a researcher's are left alone."""

import pytest

from evalhub.core.i18n import _, use_language
from evalhub.core.items import Screen, ShownOutput
from evalhub.protocols import load_protocol, presets
from evalhub.protocols.former_wording import FORMER_INSTRUCTIONS
from evalhub.protocols.wording import criterion_label, preset_wording, protocol_wording

SCREEN = Screen([ShownOutput("a", "A text")], "A source")
WORDS = ["Close", "Good", "Fluency"]


def texts_in(shown):
    if isinstance(shown, dict):
        own = [shown[key] for key in ("prompt", "hint", "label") if shown.get(key)]
        return own + texts_in(list(shown.values()))
    return [text for one in shown for text in texts_in(one)] if isinstance(shown, list) else []


def shown_in(language, protocol):
    with use_language(language):
        questions = texts_in([question.present(SCREEN) for question in protocol.questions])
        fields = ("instructions", "source_label", "output_label")
        own = [protocol_wording(protocol, field) for field in fields]
        return [*questions, *own, *map(criterion_label, protocol.criteria())]


@pytest.mark.parametrize(
    "question",
    [
        {"type": "scale", "labels": WORDS},
        {"type": "choice", "labels": [{"value": one, "label": one, "hint": one} for one in WORDS]},
        {"type": "choice", "labels": WORDS, "multiple": True},
        {"type": "yes_no", "labels": ["Close", "No"]},
        {"type": "slider", "anchors": dict(enumerate(WORDS)), "prompt": "Close", "hint": "Close"},
        {"type": "spans", "severities": ["Close"], "weights": {"Close": 1}, "categories": WORDS},
    ],
    ids=lambda question: question["type"],
)
def test_a_researchers_words_stay_as_written(question):
    own = dict.fromkeys(["instructions", "source_label", "output_label"], "Close")
    protocol = load_protocol({"name": "own", "questions": [{"name": "close", **question}], **own})
    with use_language("zh-hans"):
        assert _("Close") != "Close"
    assert shown_in("zh-hans", protocol) == shown_in("en", protocol)


def test_a_changed_preset_keeps_the_translation_of_the_rest():
    protocol = load_protocol("rating", questions=[{"name": "fluency", "labels": WORDS}])
    prompt, *rest = shown_in("zh-hans", protocol)
    assert not prompt.isascii()
    assert [text for text in rest if text in WORDS] == WORDS


def test_every_word_of_every_preset_is_translated():
    ours = set(preset_wording())
    for preset in presets():
        with use_language("zh-hans"):
            left = [
                text for text in shown_in("zh-hans", preset) if text in ours and _(text) != text
            ]
        assert left == []


def test_a_campaign_launched_with_earlier_instructions_keeps_their_translation():
    for text in FORMER_INSTRUCTIONS:
        stored = load_protocol("mqm").model_copy(update={"instructions": text})
        with use_language("zh-hans"):
            assert protocol_wording(stored, "instructions").startswith("请")
