"""Where a campaign's items come from: files, what is stored, or both."""

import shutil
import tempfile
import weakref
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from django.utils.translation import gettext as _

from annotations.campaigns.models import Campaign
from annotations.campaigns.selectors import stored_records
from evalhub.errors import InputError
from evalhub.formats.campaign_file import CampaignFile
from evalhub.formats.items import read_items
from evalhub.items import ItemRecord

Warn = Callable[[str], None]
Records = Callable[[Warn], Iterable[ItemRecord]]
"""Reads all the items that a campaign is to have. An update reads twice: to check, and to store."""


def from_files(spec: CampaignFile, folder: Path, *, confined: bool = False) -> Records:
    scratch = Path(tempfile.mkdtemp(prefix="evalhub-media-"))

    def records(warn: Warn) -> Iterator[ItemRecord]:
        return read_items(spec, folder, confined=confined, warn=warn, scratch=scratch)

    # Unpacked media must outlast the reading, since items are stored a batch later.
    weakref.finalize(records, shutil.rmtree, scratch, ignore_errors=True)
    return records


def without_systems(campaign: Campaign, systems: Collection[str]) -> Records:
    def records(warn: Warn) -> Iterator[ItemRecord]:
        for record in stored_records(campaign):
            if outputs := [output for output in record.outputs if output.system not in systems]:
                yield replace(record, outputs=outputs)

    return records


def with_additions(
    campaign: Campaign, additions: Records, *, as_new_items: bool = False
) -> Records:
    """The stored items with more items, and more or other outputs of those with the same id.

    `as_new_items` is for line-aligned files, whose line numbers then go on after the last item.
    """

    def records(warn: Warn) -> Iterator[ItemRecord]:
        added = {record.key: record for record in additions(warn)}
        if as_new_items:
            keys = campaign.items.values_list("key", flat=True)
            last = max((int(key) for key in keys if key.isdecimal()), default=0)
            renumbered = enumerate(added.values(), last + 1)
            added = {str(key): replace(record, key=str(key)) for key, record in renumbered}
        for record in stored_records(campaign):
            yield _merged(record, added.pop(record.key)) if record.key in added else record
        yield from added.values()

    return records


def _merged(stored: ItemRecord, addition: ItemRecord) -> ItemRecord:
    if addition.source and addition.source != stored.source:
        raise InputError(
            _("Item %(item)s has another source in the campaign. Check the files.")
            % {"item": stored.key}
        )
    outputs = {output.system: output for output in [*stored.outputs, *addition.outputs]}
    return replace(stored, outputs=list(outputs.values()))
