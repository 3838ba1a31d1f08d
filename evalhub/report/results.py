"""A study's results: plain data, from which every rendering is made."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, Self, cast, overload

import numpy as np

from evalhub.report.phrases import Phrase, phrase
from evalhub.report.schema.criterion import CriterionResult
from evalhub.report.schema.raters import Rater
from evalhub.report.schema.study import DesignSummary, Sections

_PLAIN = frozenset([str, int, bool, type(None)])
_WORDLESS = frozenset([float, int, bool, type(None)])
_MAPPINGS = (dict, Mapping)


@dataclass(repr=False)
class Results:
    """Computing fills these in, and wording reads them. `schema` gives their shape."""

    signature: str = ""
    protocol: str = ""
    warnings: list[str] = field(default_factory=list)
    criteria: dict[str, CriterionResult] = field(default_factory=dict)
    raters: list[Rater] = field(default_factory=list)
    design: DesignSummary = field(default_factory=lambda: DesignSummary())
    sections: Sections = field(default_factory=lambda: Sections())
    """What else concerns the whole study. In JSON these are top-level keys."""
    groups: Mapping[str, "Results"] = field(default_factory=dict)
    """One report for each language pair or `--by` group, in place of `criteria`."""

    def to_dict(self) -> dict[str, Any]:
        """The report as JSON values."""
        data = {name: getattr(self, name) for name in _DATA_FIELDS} | dict(self.sections)
        phrases: dict[str, Any] = {}
        result = _plain(data, phrases)
        if self.groups:
            result["groups"] = {name: group.to_dict() for name, group in self.groups.items()}
        return result | {"phrases": phrases}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        rest = dict(data)
        groups = {name: cls.from_dict(group) for name, group in rest.pop("groups", {}).items()}
        phrases = rest.pop("phrases", {})
        rest = _with_phrases(rest, _Phrases(phrases))
        known = {name: rest.pop(name) for name in _DATA_FIELDS if name in rest}
        if "n" in known.get("design", {}) and "unit" not in known["design"]:
            _fill_in_since_first_release(known)
        return cls(**known, sections=cast(Sections, rest), groups=groups)

    def as_stored(self) -> Self:
        """As JSON would give it back, so that a fresh report and a stored one are the same."""
        stored = self.from_dict(replace(self, raters=[]).to_dict())
        # A crowd's cards are most of its report, and one pass over them is enough.
        stored.raters = _plain(self.raters, None)
        return stored

    @overload
    def __getitem__(self, key: Literal["criteria"]) -> dict[str, CriterionResult]: ...
    @overload
    def __getitem__(self, key: Literal["raters"]) -> list[Rater]: ...
    @overload
    def __getitem__(self, key: Literal["design"]) -> DesignSummary: ...
    @overload
    def __getitem__(self, key: str) -> Any: ...
    def __getitem__(self, key: str) -> Any:
        """Read a report as one reads its JSON: `report["criteria"]["score"]`."""
        if key in _DATA_FIELDS or key == "groups":
            return getattr(self, key)
        return dict(self.sections)[key]

    def __repr__(self) -> str:
        return f"<Report {self.signature}>"


_DATA_FIELDS = tuple(f.name for f in fields(Results) if f.name not in ("sections", "groups"))


def _fill_in_since_first_release(data: dict[str, Any]) -> None:
    """Release 0.1.0 stored reports without these. They keep the figures that it gave."""
    sizes = {"unit": "judgment", "n_parts": 0, "raters_per_screen": None}
    untested = dict.fromkeys(("low", "high", "p", "p_adjusted")) | {"significant": False}
    data["design"] |= sizes | {"adapted": False}
    for name, result in data["criteria"].items():
        result |= sizes | {"name": name, "direction_known": True}
        for system in result["systems"]:
            system["these_raters"] = None
        for pair in result["comparisons"]:
            pair["these_raters"] = dict(untested)


def _plain(value: Any, phrases: dict[str, Any] | None) -> Any:
    """Phrases become text and are noted in `phrases`; without that, they stay phrases.

    A crowd's report has millions of values, so the commonest kinds cost no call.
    """
    if isinstance(value, Phrase):
        if phrases is None and not value.values:
            return value
        values = _plain(value.values, phrases) if value.values else {}
        if phrases is None:
            return phrase(value.message, **values)
        phrases[text := str(value)] = [value.message, values]
        return text
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, _MAPPINGS):
        return {
            str(key): entry if type(entry) in _PLAIN else _plain(entry, phrases)
            for key, entry in value.items()
        }
    if isinstance(value, list | tuple):
        return [entry if type(entry) in _PLAIN else _plain(entry, phrases) for entry in value]
    if isinstance(value, np.generic | np.ndarray):
        return _plain(value.tolist(), phrases)
    return value


class _Phrases(dict[str, str]):
    """Each stored text as a phrase, which is made once, or else as it is."""

    def __init__(self, stored: Mapping[str, Any]) -> None:
        self.stored = stored

    def __missing__(self, text: str) -> str:
        if text not in self.stored:
            return text
        message, values = self.stored[text]
        self[text] = phrase(message, **_with_phrases(values, self))
        return self[text]


def _with_phrases(value: Any, phrases: _Phrases) -> Any:
    if isinstance(value, dict):
        return {
            key: entry if type(entry) in _WORDLESS else _with_phrases(entry, phrases)
            for key, entry in value.items()
        }
    if isinstance(value, str):
        return phrases[value]
    if isinstance(value, list):
        return [_with_phrases(entry, phrases) for entry in value]
    return value
