"""The presets' wording, which the translation catalogue must hold beside the code's strings."""

from collections.abc import Iterator
from typing import Any

from evalhub.protocols.catalogue import presets

_SHOWN = {
    *("title", "description", "when", "instructions", "source_label", "output_label"),
    *("label", "prompt", "hint", "labels", "anchors", "severities", "categories"),
}


def preset_wording() -> list[str]:
    """Every string of a preset that a page or a report passes through `_`."""
    found = (text for preset in presets() for text in _strings(preset.model_dump(), ""))
    return list(dict.fromkeys(filter(None, found)))


def _strings(value: Any, key: str) -> Iterator[str]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _strings(inner, key if key == "anchors" else name)
    elif isinstance(value, tuple | list):
        for inner in value:
            yield from _strings(inner, key)
    elif key in _SHOWN:
        yield from value.split("/") if key == "categories" else [value]
