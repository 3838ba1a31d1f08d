"""From a campaign file's keys to its campaigns, with each error at its line."""

import difflib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import (
    BaseModel,
    ValidationError,
)

from evalhub.core.i18n import _
from evalhub.errors import InputError
from evalhub.formats.campaign_file import (
    CampaignFile,
    Data,
    HumanItems,
    Sample,
    as_list,
    is_section,
)
from evalhub.formats.json_rows import check_nesting
from evalhub.formats.names import LANGUAGE_PAIR
from evalhub.formats.original import read_originals
from evalhub.formats.output_mapping import OutputMapping
from evalhub.formats.text import FilePath, locate
from evalhub.formats.yaml_file import Place, YamlDocument, read_yaml
from evalhub.protocols import OVERRIDES
from evalhub.protocols.problems import SettingError, plain

__all__ = ["parse_campaign", "read_campaign_file"]


class _KeyError(SettingError):
    """A wrong setting, at its line of a campaign file."""

    def __str__(self) -> str:
        return str(InputError(f"{self.key}: {self.message}", file=self.file, line=self.line))


def read_campaign_file(path: FilePath, *, confined: bool = False) -> list[CampaignFile]:
    """The file's campaign, or one for each of its language pairs.

    `confined` refuses a protocol's file outside the campaign file's folder.
    """
    document = read_yaml(path)
    name = document.value.get("protocol") if isinstance(document.value, dict) else None
    if isinstance(name, str) and name.lower().endswith((".yaml", ".yml")):
        definition = read_yaml(locate(name, Path(path).parent, confined)).value
        if isinstance(definition, dict):
            document.value["protocol"] = {"name": Path(name).stem, **definition}
    read_originals(document.value, Path(path).parent, confined)
    return _campaigns(document)


def parse_campaign(mapping: Any) -> list[CampaignFile]:
    """The same for a campaign file that is already parsed."""
    check_nesting(mapping, "campaign", None)
    return _campaigns(YamlDocument("", mapping))


def _campaigns(document: YamlDocument) -> list[CampaignFile]:
    if not isinstance(document.value, Mapping):
        message = _("A campaign file needs keys such as name, protocol and data, one a line.")
        raise InputError(message, file=document.file or None)
    shared = {str(key): value for key, value in document.value.items()}
    pairs = shared.pop("pairs", None)
    if pairs is None:
        return [_campaign(shared, document, ())]
    if isinstance(pairs, list):
        pairs = dict.fromkeys(map(str, pairs))
    if not (pairs and isinstance(pairs, Mapping) and all(map(is_section, pairs.values()))):
        message = _("List the language pairs, such as [en-de, en-zh], or give each its own keys.")
        raise _error(message, document, ("pairs",))
    campaigns = [
        _campaign(_for_pair(shared, str(pair), own or {}), document, ("pairs", pair))
        for pair, own in pairs.items()
    ]
    _assign_annotators(campaigns, document)
    return campaigns


def _for_pair(shared: dict[str, Any], pair: str, own: Mapping[str, Any]) -> dict[str, Any]:
    keys = {**shared, "series": shared.get("name"), "pair": pair}
    if keys["series"] is not None:
        keys["name"] = f"{keys['series']}-{pair}"
    if languages := LANGUAGE_PAIR.fullmatch(pair):
        keys["source_language"], keys["language"] = languages.groups()
    keys |= own
    if isinstance(shared.get("data"), Mapping) and isinstance(own.get("data"), Mapping):
        keys["data"] = {**shared["data"], **own["data"]}
    for key in ("data", "reuse", "scores", "assignments"):
        keys[key] = _with_pair(keys.get(key), pair)
    return keys


def _with_pair(value: Any, pair: str) -> Any:
    if isinstance(value, Mapping):
        return {_with_pair(key, pair): _with_pair(inner, pair) for key, inner in value.items()}
    if isinstance(value, list):
        return [_with_pair(inner, pair) for inner in value]
    return value.replace("{pair}", pair) if isinstance(value, str) else value


def _assign_annotators(campaigns: list[CampaignFile], document: YamlDocument) -> None:
    """Keep each annotator only in the pairs that they are named for; in all, if in none."""
    pairs = [campaign.pair for campaign in campaigns]
    for campaign in campaigns:
        kept = {}
        for name, tags in campaign.annotators.items():
            theirs = as_list(tags.get("pairs") or pairs)
            if not isinstance(theirs, list) or any(pair not in pairs for pair in theirs):
                message = _("Name only pairs of this file: %(pairs)s.")
                place = ("annotators", name, "pairs")
                raise _error(message % {"pairs": ", ".join(pairs)}, document, place)
            if campaign.pair in theirs:
                kept[name] = {key: value for key, value in tags.items() if key != "pairs"}
        campaign.annotators = kept


def _campaign(keys: dict[str, Any], document: YamlDocument, within: Place) -> CampaignFile:
    known = {key: value for key, value in keys.items() if key in CampaignFile.model_fields}
    others = {key: value for key, value in keys.items() if key not in known}

    def located(place: Place) -> Place:
        return (*within, *place) if (*within, *place[:1]) in document.lines else place

    try:
        spec = CampaignFile.model_validate(known)
    except ValidationError as invalid:
        problem = invalid.errors()[0]
        raise _error(_explained(problem), document, located(problem["loc"])) from None
    spec.overrides = spec.overrides | others
    for key in spec.overrides:
        if key not in OVERRIDES:
            known_keys = [*CampaignFile.model_fields, *OVERRIDES, "pairs"]
            raise _error(_unknown(key, known_keys), document, located((key,)))
    try:
        spec.build_protocol()
    except InputError as error:
        named = (key for key in (*others, "questions") if key in keys and key in error.message)
        line = document.line_of(located((next(named, "protocol"),)))
        raise InputError(error.message, file=document.file or None, line=line) from None
    return spec


def _unknown(key: str, known: list[str]) -> str:
    if close := difflib.get_close_matches(key.lower()[:100], known, 1, cutoff=0.7):
        return _("This key is unknown. Did you mean %(key)s?") % {"key": close[0]}
    return _("This key is unknown. The keys here are: %(keys)s.") % {"keys": ", ".join(known)}


def _explained(problem: Mapping[str, Any]) -> str:
    place = problem["loc"]
    if problem["type"] == "extra_forbidden":
        samples: dict[str, type[BaseModel]] = {"sample": Sample, "human_items": HumanItems}
        section = samples.get(place[0]) or (OutputMapping if len(place) > 2 else Data)
        return _unknown(str(place[-1]), list(section.model_fields))
    return plain(problem)


def _error(message: str, document: YamlDocument, place: Place) -> InputError:
    error = _KeyError(message, ".".join(map(str, place)))
    error.file, error.line = document.file or None, document.line_of(place)
    return error
