"""The presets, and a campaign's changes to them."""

from collections.abc import Mapping
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from evalhub.core.i18n import _
from evalhub.core.paths import EXAMPLES
from evalhub.errors import InputError
from evalhub.protocols.preset_files import preset_definition, preset_names
from evalhub.protocols.problems import explain
from evalhub.protocols.protocol import FAMILIES, Protocol

DEFAULT_PRESET = "direct_assessment"
"""What a form starts with, and what the demo simulates."""
SUITED_PRESETS = {
    "prompts": "pairwise",
    "dialogues": "ssa",
    "answers": "rating",
    "traces": "agent_trace",
    "rubrics": "rubric",
    "claims": "factuality",
}
"""What a form starts with where the texts are plainly not translations."""
PLAIN_PRESET = "rating"
"""How texts are laid out where there is no campaign."""
SPANS_PRESET = "esa"
"""What the demo's finished study asks."""
DOCUMENT_PRESETS = (SPANS_PRESET, "mqm", "da_sqm", DEFAULT_PRESET, "post_edit", PLAIN_PRESET)
"""Those for which a form offers to show a document on one screen."""
DEMO_PRESETS = (DEFAULT_PRESET, "rating", "ranking", "post_edit", "ssa", "pairwise", "agent_trace")
"""Those whose examples the demo opens."""

# Shorthands that set one field on every question of a type.
_QUESTION_SETTINGS = {
    "points": "scale",
    "labels": "choice",
    "multiple": "choice",
    "ties": "rank",
    "both_bad": "rank",
    "strength": "rank",
    "categories": "spans",
    "severities": "spans",
    "weights": "spans",
}
OVERRIDES = (
    "questions",
    "show",
    "source_label",
    "output_label",
    "markdown",
    "screen",
    "segments_per_screen",
    "outputs_per_screen",
    "second_look",
    "dialogue",
    "chat",
    *_QUESTION_SETTINGS,
)
"""The keys of a campaign file that change its protocol."""


def presets() -> list[Protocol]:
    """Every preset, family by family."""
    families = list(FAMILIES)
    return sorted(map(_preset, preset_names()), key=lambda one: families.index(one.family))


def find_preset(name: str) -> Protocol | None:
    """Without reading all the others."""
    return _preset(name) if name in preset_names() else None


def example_path(name: str) -> Path:
    return EXAMPLES / f"{_preset(name).name}.yaml"


@cache
def _preset(name: str) -> Protocol:
    names = preset_names()
    if name not in names:
        raise InputError(
            _("There is no protocol %(name)s. Choose one of these: %(names)s.")
            % {"name": name, "names": ", ".join(get_close_matches(name, names) or names)}
        )
    return Protocol.model_validate(preset_definition(name))


def load_protocol(name: str | Mapping[str, Any], **overrides: Any) -> Protocol:
    """A preset by its name, or a protocol from its definition. An override of None is ignored."""
    changes = {key: value for key, value in overrides.items() if value is not None}
    try:
        base = _preset(name) if isinstance(name, str) else Protocol.model_validate(name)
        return Protocol.model_validate(_changed(base.model_dump(), changes)) if changes else base
    except ValidationError as error:
        raise InputError(
            _("The protocol is not valid. %(problem)s") % {"problem": explain(error)}
        ) from None


def is_adapted(protocol: Protocol) -> bool:
    """Whether it departs from the source that it cites, as its preset does or by its settings."""
    preset = find_preset(protocol.name)
    if preset is None or preset.citation != protocol.citation:
        return protocol.adapted
    same_screens = preset.outputs_per_screen == protocol.outputs_per_screen
    return preset.adapted or not same_screens or preset.meaning() != protocol.meaning()


def _changed(settings: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    if isinstance(changes.get("show"), str):
        changes["show"] = [changes["show"]]
    if isinstance(changes.get("chat"), dict):
        changes["chat"] = (settings["chat"] or {}) | changes["chat"]
    if "questions" in changes:
        given = changes.pop("questions")
        if not isinstance(given, list | tuple):
            raise InputError(_("`questions` must be a list, with a name for each question."))
        settings["questions"] = [_question(one, settings["questions"]) for one in given]
        kept = {one.get("criterion") or str(one.get("name")) for one in settings["questions"]}
        settings["derived"] = [one for one in settings["derived"] if kept.issuperset(one["of"])]
    for key, kind in _QUESTION_SETTINGS.items():
        if key in changes:
            _set_on_questions(settings["questions"], kind, key, changes.pop(key))
    return settings | changes


def _question(given: object, own: list[dict[str, Any]]) -> dict[str, Any]:
    """Complete a question from the preset's of that name, or else from its kind of question."""
    question = dict(given) if isinstance(given, Mapping) else {"name": given}
    for model in own:
        if model["name"] == question.get("name") and question.get("type") in (None, model["type"]):
            labels = question.get("labels")
            if model["type"] == "scale" and isinstance(labels, list) and len(labels) > 2:
                question.setdefault("points", len(labels))
            return model | question
    kind = {key: own[0][key] for key in ("type", "style", "each") if key in own[0]}
    return kind | question if question.get("type") in (None, kind["type"]) else question


def _set_on_questions(questions: list[dict[str, Any]], kind: str, key: str, value: Any) -> None:
    fitting = [question for question in questions if question["type"] == kind]
    if not fitting:
        raise InputError(
            _("`%(key)s` sets questions of type %(kind)s, and this protocol has none. Remove it.")
            % {"key": key, "kind": kind}
        )
    for question in fitting:
        merges = key == "weights" and isinstance(value, dict)
        question[key] = question.get(key, {}) | value if merges else value
