"""A change that a researcher asks for in the browser or through the API, as an update's inputs."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from django.utils.translation import gettext as _

from annotations.campaigns.models import Campaign
from annotations.campaigns.selectors import stored_records
from annotations.collection.setup.records import (
    Records,
    Warn,
    from_files,
    with_additions,
    without_systems,
)
from annotations.collection.setup.update import spec_for
from annotations.studio import campaign_files
from annotations.studio.uploads import Upload
from evalhub.errors import InputError
from evalhub.formats.campaign_file import CampaignFile, Data, parse_campaign
from evalhub.formats.items.joining import listed
from evalhub.formats.table import is_table
from evalhub.items import ItemRecord


@dataclass
class Change:
    """Other `settings`, and at most one change to the texts. Paths are within an upload."""

    settings: dict[str, Any] = field(default_factory=dict)
    systems: dict[str, Any] | None = None
    """A campaign file's `data`, with systems to add or replace."""
    items: dict[str, Any] | None = None
    """The same, with items to add."""
    withdraw: list[str] = field(default_factory=list)
    file: str = ""
    """A campaign file that says everything."""

    def inputs(self, campaign: Campaign, upload: Upload) -> tuple[CampaignFile, Records | None]:
        if self.file:
            specs, folder = campaign_files.read(upload, self.file)
            spec = spec_for(campaign, specs)
            return spec, from_files(spec, folder, confined=True)
        if self.settings.keys() & {"data", "sample", "pairs", "scores"}:
            raise InputError(_("These keys need their files. Send a whole campaign file instead."))
        spec = _with_keys(campaign, self.settings)
        if self.withdraw:
            _check_systems(campaign, self.withdraw)
            return spec, without_systems(campaign, self.withdraw)
        if not (self.systems or self.items):
            return spec, None
        more = _with_keys(campaign, {"data": self.systems or self.items, "sample": None})
        added = from_files(more, upload.files, confined=True)
        if self.systems:
            return spec, with_additions(campaign, _of_its_items(campaign, added, more.data))
        return spec, with_additions(campaign, added, as_new_items=_by_line(more.data))


def _with_keys(campaign: Campaign, keys: dict[str, Any]) -> CampaignFile:
    return spec_for(campaign, parse_campaign(campaign.settings | keys))


def _check_systems(campaign: Campaign, names: list[str]) -> None:
    if unknown := [name for name in names if name not in campaign.systems]:
        raise InputError(
            _("There is no system %(name)s. The campaign has: %(systems)s.")
            % {"name": unknown[0], "systems": ", ".join(campaign.systems)}
        )


def _by_line(data: Data) -> bool:
    return not (data.table or data.items or any(map(is_table, data.systems.values())))


def _of_its_items(campaign: Campaign, added: Records, data: Data) -> Records:
    """A new system answers the items that the campaign has, and brings none of its own."""

    def records(warn: Warn) -> Iterator[ItemRecord]:
        new = {record.key: record for record in added(warn)}
        systems = {output.system for record in new.values() for output in record.outputs}
        lines, items, missing = len(new), 0, []
        for stored in stored_records(campaign):
            items += 1
            record = new.pop(stored.key, ItemRecord(stored.key, []))
            lacking = systems - {output.system for output in record.outputs}
            # Keeping an old output here would mix two versions of a system under one name.
            is_old = any(output.system in lacking for output in stored.outputs)
            if lacking and (is_old or data.missing != "keep"):
                missing.append(stored.key)
            elif record.outputs:
                _check_document(stored, record)
                yield record
        if _by_line(data) and (missing or (new and not campaign.spec.sample)):
            raise InputError(
                _("The file has %(lines)s lines, but the campaign has %(items)s items.")
                % {"lines": lines, "items": items},
                file=next(iter(data.systems.values()), None),
            )
        if missing:
            message = _(
                "The files have no output for these items: %(ids)s. Add them, or for a new "
                "system choose to keep items that it lacks."
            )
            raise InputError(message % {"ids": listed(missing)})
        if new and not campaign.spec.sample:
            message = _("These ids are not in the campaign, and are left out: %(ids)s.")
            warn(message % {"ids": listed(list(new))})

    return records


def _check_document(stored: ItemRecord, record: ItemRecord) -> None:
    # Without its neighbours, the new system would be judged unlike the others, and stand out.
    if any(output.context for output in stored.outputs) and not (record.document and record.source):
        raise InputError(
            _("This campaign shows documents. Send the source and the document ids as well.")
        )
