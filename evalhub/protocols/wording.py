"""The presets' wording, which is translated. A researcher's own words never are."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from evalhub.core.criteria import Criterion
from evalhub.core.i18n import _
from evalhub.protocols.catalogue import presets
from evalhub.protocols.former_wording import FORMER_INSTRUCTIONS
from evalhub.protocols.protocol import Protocol
from evalhub.protocols.questions import Choice

_SHOWN = {
    *("title", "description", "when", "instructions", "source_label", "output_label"),
    "user_label",
    *("label", "prompt", "hint", "labels", "anchors", "severities", "categories"),
}


def protocol_wording(protocol: Protocol, field: str) -> str:
    """A text of a protocol, in the reader's language if it is ours."""
    text = getattr(protocol, field)
    if _(text) == text:
        return text
    ours = [getattr(one, field) for one in presets() if one.name == protocol.name]
    default = Protocol.model_fields[field].default
    return _(text) if text in (default, *ours, *FORMER_INSTRUCTIONS) else text


def criterion_label(criterion: Criterion) -> str:
    """Its label, in the reader's language if it is ours."""
    label = criterion.label or criterion.name
    return _(label) if _(label) != label and (criterion.name, label) in _criteria() else label


def label_wording(protocol: Protocol) -> dict[str, dict[str, str]]:
    """For each criterion of labels, what raters read in place of each stored value."""
    return {
        question.criterion_name: own
        for question in protocol.questions
        if isinstance(question, Choice)
        and not question.multiple
        and (own := {one.value: one.label for one in question.labels if one.label})
    }


def worded_labels(criterion: str, wording: dict[str, str]) -> dict[str, str]:
    """In the reader's language if they are ours."""
    is_ours = any(label_wording(preset).get(criterion) == wording for preset in presets())
    return {value: _(text) if is_ours else text for value, text in wording.items()}


@cache
def _criteria() -> set[tuple[str, str]]:
    return {(one.name, one.label) for preset in presets() for one in preset.criteria()}


def preset_wording() -> list[str]:
    """Every string of a preset that a page or a report passes through `_`."""
    found = (text for preset in presets() for text in _strings(preset.model_dump(), ""))
    return list(dict.fromkeys([*filter(None, found), *FORMER_INSTRUCTIONS]))


def _strings(value: Any, key: str) -> Iterator[str]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _strings(inner, key if key == "anchors" else name)
    elif isinstance(value, tuple | list):
        for inner in value:
            yield from _strings(inner, key)
    elif key in _SHOWN:
        yield from value.split("/") if key == "categories" else [value]
