import json
import random
import re
from pathlib import Path

import pytest

from evalhub.core.items import Screen, ShownOutput, Turn
from evalhub.core.paths import STATIC, TEMPLATES
from evalhub.formats.campaign_reading import read_campaign_file
from evalhub.formats.items import read_items
from evalhub.protocols import Protocol, example_path, is_adapted, load_protocol, presets
from tests.support.needs import ROOT

NAMES = """
    rating direct_assessment ranking post_edit ssa classification esa mqm da_sqm adequacy_fluency
    intelligibility_fidelity pairwise best_worst turing_test summary_quality pyramid nlg_quality
    caption_quality story_quality huse comprehension reading_time writing interactive_ssa
    chat_quality task_dialogue agent_trace rubric factuality shannon_game simulated_dialogue
""".split()  # noqa: SIM905


def test_the_command_lists_every_preset_with_its_example(evalhub):
    listed = evalhub("protocols", "--json").json
    assert sorted(one["name"] for one in listed) == sorted(NAMES)
    assert all(one["description"] and Path(one["example"]).is_file() for one in listed)
    assert all(name in evalhub("protocols").out for name in NAMES)


@pytest.mark.parametrize("name", NAMES)
def test_an_example_can_be_shown_answered_and_measured(name):
    path = example_path(name)
    [spec] = read_campaign_file(path)
    protocol = spec.build_protocol()
    assert protocol.name == name
    assert all((protocol.title, protocol.when, protocol.citation, protocol.instructions))
    assert Protocol.model_validate(json.loads(json.dumps(protocol.model_dump()))) == protocol
    warnings = []
    items = list(read_items(spec, path.parent, warn=warnings.append))
    assert warnings == []
    for item in items:
        protocol.check_item(item)

    item = items[0]
    outputs = zip("abcde", item.outputs[: protocol.outputs_per_screen], strict=False)
    screen = Screen(
        [ShownOutput(key, one.text, [], one.material) for key, one in outputs], item.source
    )
    screen.material = item.material
    if protocol.chat:
        roles = ["user", "assistant"] * 7
        screen.context = [Turn(role=role, text="And you?", source="") for role in roles]
    shown = json.dumps(protocol.present(screen))
    assert not re.search('aspen|birch|"answer"|"weight"', shown)
    # Only a bad trace is asked for its kind of error.
    quality = 0 if name == "agent_trace" else 0.7
    answers = protocol.simulate(screen, dict.fromkeys("abcde", quality), random.Random(1))
    measured = protocol.measure(screen, answers, language=spec.language)
    assert {one.criterion for one in measured} == {one.name for one in protocol.criteria()}
    if protocol.measures_answers_alone:
        bare = Screen([ShownOutput(one.key, "") for one in screen.outputs])
        assert protocol.measure(bare, answers) == measured


def test_every_question_type_has_its_script():
    for kind in {kind for protocol in presets() for kind in protocol.question_types}:
        assert (STATIC / "questions" / f"{kind}.js").is_file()


def test_no_app_names_a_preset():
    quoted = re.compile(f"""protocol.{{0,30}}["']({"|".join(NAMES)})["']""", re.IGNORECASE)
    # These are ordinary words too, so they count only beside the word "protocol".
    distinctive = set(NAMES) - {"rating", "ranking", "writing", "mqm", "rubric"}
    bare = re.compile(f"""["'/]({"|".join(distinctive)})["'.]""")
    files = [
        *(ROOT / "annotations").rglob("*.py"),
        *(ROOT / "annotations").rglob("*.html"),
        *TEMPLATES.rglob("*.html"),
        *STATIC.rglob("*.js"),
    ]
    texts = {str(file): file.read_text(encoding="utf-8") for file in files}
    assert [name for name, text in texts.items() if quoted.search(text) or bare.search(text)] == []


def test_a_protocol_that_departs_from_its_source_is_adapted():
    for name in ("intelligibility_fidelity", "caption_quality", "chat_quality", "da_sqm"):
        # As a campaign from before the mark holds it.
        assert is_adapted(load_protocol(name).model_copy(update={"adapted": False}))
    assert not is_adapted(load_protocol("nlg_quality", instructions="Read closely."))
    assert is_adapted(load_protocol("nlg_quality", points=7))
    assert is_adapted(load_protocol("best_worst", outputs_per_screen=5))
