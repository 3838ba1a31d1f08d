"""Keeping what was set in the browser or through the API when a campaign file is matched.

The file wins wherever nothing else was set. Where something was, it stays unless the file has
changed there too, which is a conflict.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from django.utils.translation import gettext as _

from annotations.campaigns.models import Campaign, Edits, Item
from annotations.campaigns.selectors import record_of
from annotations.collection.setup.drafts import draft_of
from annotations.collection.setup.keys import differences, flattened, keys_of
from annotations.collection.setup.records import Warn
from annotations.collection.setup.setting_words import (
    setting_label,
    setting_value,
)
from annotations.database import batches
from evalhub.core.declarations import declared
from evalhub.core.items import ItemRecord, OutputRecord
from evalhub.errors import InputError
from evalhub.formats.campaign_file import CampaignFile
from evalhub.formats.items.joining import listed


class Conflict(InputError):
    def __init__(self, things: Iterable[str]) -> None:
        message = _(
            "The file and the browser or API have both changed these: %(things)s. Nothing was "
            "stored. Make the file agree, or let the file win."
        )
        super().__init__(message % {"things": "; ".join(things)})


def edits_of(campaign: Campaign) -> Edits:
    edits = Edits.objects.filter(campaign=campaign).first() or Edits(campaign_id=campaign.pk)
    if edits.settings is None:
        spec = campaign.spec
        bare = CampaignFile(name=spec.name, protocol=spec.protocol, sample=spec.sample)
        edits.settings = {key: old for key, (old, _new) in differences(bare, spec).items()}
        if spec.data.systems:
            added = [name for name in campaign.systems if name not in spec.data.systems]
            edits.systems = _union(edits.systems, added)
    return edits


def note_settings(edits: Edits, changed: dict[str, list[Any]]) -> None:
    for key, (old, new) in changed.items():
        if edits.settings.setdefault(key, old) == new:
            del edits.settings[key]


def note_texts(edits: Edits, brought: list[str], withdrawn: list[str], items: list[str]) -> None:
    edits.systems = [name for name in _union(edits.systems, brought) if name not in withdrawn]
    edits.withdrawn = [name for name in _union(edits.withdrawn, withdrawn) if name not in brought]
    edits.items = _union(edits.items, items)


def _union(first: list[str], second: list[str]) -> list[str]:
    return list(dict.fromkeys([*first, *second]))


@dataclass
class SettingsMerge:
    changes: dict[str, Any]
    still_edited: dict[str, Any]
    """What the file says of each key that stays as it was edited."""
    notes: list[str]


def merge_settings(campaign: Campaign, spec: CampaignFile, *, force: bool) -> SettingsMerge:
    said_before = edits_of(campaign).settings
    mentioned = flattened(spec.model_dump(mode="json", exclude_unset=True))
    merge, conflicts = SettingsMerge({"data": keys_of(spec)["data"]}, {}, []), []
    kept = []
    for key, (stored, said) in differences(campaign.spec, spec).items():
        if key == "pairs_per_item" and said is None:
            continue  # A running campaign keeps its plan.
        if key == "markdown" and key not in mentioned and key not in said_before:
            continue  # The import may have turned it on.
        if key not in said_before:
            merge.changes[key] = said
        elif said == said_before[key] and not (force and key in mentioned):
            merge.still_edited[key] = said
            kept.append(_both(key, stored, said))
        elif force:
            merge.changes[key] = said
        else:
            conflicts.append(_both(key, stored, said))
    if conflicts:
        raise Conflict(conflicts)
    if kept:
        merge.notes.append(_kept(kept))
    return merge


def _both(key: str, stored: Any, said: Any) -> str:
    if not declared(key).quoted or said is None:
        return setting_label(key)
    values = {"stored": setting_value(stored), "said": setting_value(said)}
    return _("%(setting)s (now %(stored)s, in the file %(said)s)") % {
        "setting": setting_label(key),
        **values,
    }


def _kept(things: list[str]) -> str:
    return _("Kept as set in the browser or API: %(things)s.") % {"things": "; ".join(things)}


@dataclass
class TextsMerge:
    """A file's items with the edited ones. Once read, it knows which edits remain."""

    campaign: Campaign
    edits: Edits
    force: bool
    systems: dict[str, None] = field(default_factory=dict)
    withdrawn: dict[str, None] = field(default_factory=dict)
    items: dict[str, None] = field(default_factory=dict)
    _conflicts: dict[str, list[str]] = field(default_factory=dict)
    _gaps: dict[str, list[str]] = field(default_factory=dict)
    """By system, the items that it lacks because only one of the two came from the file."""

    def records(self, from_file: Iterable[ItemRecord], warn: Warn) -> Iterator[ItemRecord]:
        self.items = dict.fromkeys(self.edits.items)
        in_campaign = set(self.edits.systems)
        awaits_runs = bool(self.campaign.spec.submissions)
        for batch in batches(from_file, 200):
            keys = [one.key for one in batch if self.edits.systems or one.key in self.items]
            stored = {item.key: item for item in self._stored(keys)}
            for record in batch:
                if (merged := self._merged(record, stored.get(record.key))).outputs or awaits_runs:
                    in_campaign.update(output.system for output in merged.outputs)
                    self._note_gaps(merged, self.edits.systems)
                    yield merged
        if self._conflicts and not self.force:
            raise Conflict(what % {"ids": listed(keys)} for what, keys in self._conflicts.items())
        for keys in batches(list(self.items), 200):
            for record in map(record_of, self._stored(keys)):
                outputs = [one for one in record.outputs if one.system in in_campaign]
                if outputs or awaits_runs:
                    self._note_gaps(record, sorted(in_campaign))
                    yield replace(record, outputs=outputs)
        if kept := self._kept():
            warn(_kept(kept))
        for name, keys in self._gaps.items():
            message = _("%(system)s has no output for these items: %(ids)s.")
            warn(message % {"system": name, "ids": listed(keys)})

    def _note_gaps(self, record: ItemRecord, systems: Iterable[str]) -> None:
        present = {output.system for output in record.outputs}
        for name in systems:
            if name not in present:
                self._gaps.setdefault(name, []).append(record.key)

    def _stored(self, keys: list[str]) -> Iterable[Item]:
        live = Item.objects.filter(campaign=self.campaign, withdrawn=False, key__in=keys)
        return live.order_by("pk").prefetch_related("outputs")

    def _merged(self, record: ItemRecord, item: Item | None) -> ItemRecord:
        outputs = {output.system: output for output in record.outputs}
        if item is not None:
            stored = record_of(item)
            shown = draft_of(replace(record, references=item.references), self.campaign.protocol)
            is_same = shown.digest == item.digest
            was_added = record.key in self.items
            if was_added and not is_same:
                self._conflict(_("the items %(ids)s"), record.key)
            for output in stored.outputs:
                if output.system in self.edits.systems and self._stays(
                    output, outputs.get(output.system), item, is_same
                ):
                    outputs[output.system] = output
                    self.systems[output.system] = None
        self.items.pop(record.key, None)
        for name in () if self.force else self.edits.withdrawn:
            if outputs.pop(name, None):
                self.withdrawn[name] = None
        return replace(record, outputs=list(outputs.values()))

    def _stays(
        self, stored: OutputRecord, given: OutputRecord | None, item: Item, is_same: bool
    ) -> bool:
        name = stored.system
        if given and given.text == stored.text:
            return False
        replaced = [one.text for one in item.outputs.all() if name in one.former_systems]
        if is_same and (given is None or given.text in replaced):
            return given is None or not self.force
        what = _("the outputs of %(system)s for the items %(ids)s")
        self._conflict(what % {"system": name.replace("%", "%%"), "ids": "%(ids)s"}, item.key)
        return False

    def _conflict(self, what: str, key: str) -> None:
        self._conflicts.setdefault(what, []).append(key)

    def _kept(self) -> list[str]:
        kinds = [
            (_("the outputs of %(names)s"), self.systems),
            (_("the withdrawal of %(names)s"), self.withdrawn),
            (_("the added items %(names)s"), self.items),
        ]
        return [words % {"names": listed(list(names))} for words, names in kinds if names]
