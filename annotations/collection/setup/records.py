"""Where a campaign's items come from: files, what is stored, or both."""

import re
import shutil
import tempfile
import weakref
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from annotations.campaigns.models import Campaign
from annotations.campaigns.selectors import stored_records
from evalhub.core.items import ItemRecord
from evalhub.formats.campaign_file import CampaignFile
from evalhub.formats.items import read_items

Warn = Callable[[str], None]
Records = Callable[[Warn], Iterable[ItemRecord]]
"""Reads all the items that a campaign is to have. An update reads twice: to check, and to store."""


class FileRecords:
    """The items in a campaign's files."""

    def __init__(
        self,
        spec: CampaignFile,
        folder: Path,
        *,
        confined: bool = False,
        running: Campaign | None = None,
    ) -> None:
        """`running` is the campaign that they are for, if it has items already."""
        self.spec, self._folder, self._confined = spec, folder, confined
        self._by_turn = bool(running and _goes_by_turn(running))
        self.lines: int | None = None
        """Once read: the number of items before sampling, if their ids count up from 1."""
        # Unpacked media must outlast the reading, since items are stored a batch later.
        self._scratch = Path(tempfile.mkdtemp(prefix="evalhub-media-"))
        weakref.finalize(self, shutil.rmtree, self._scratch, ignore_errors=True)

    def __call__(self, warn: Warn) -> Iterator[ItemRecord]:
        keys: dict[str, None] = {}
        options: dict[str, Any] = {"confined": self._confined, "scratch": self._scratch}
        options["by_turn"] = self._by_turn
        yield from read_items(self.spec, self._folder, warn=warn, found=keys.setdefault, **options)
        self.lines = len(keys) if count_up(keys) else None


def _goes_by_turn(campaign: Campaign) -> bool:
    """Whether its items are the turns of dialogues. They stay so, whatever the protocol."""
    item = campaign.items.filter(withdrawn=False).first()
    if item is None or item.key != f"{item.document}/{item.tags.get('turn')}":
        return False
    systems = (name for output in item.outputs.all() for name in output.systems)
    return any(item.document.startswith(f"{name}/") for name in systems)


def count_up(keys: Iterable[str]) -> bool:
    """Whether each id is its own place in the list, as a line's number is."""
    return all(key == str(line) for line, key in enumerate(keys, 1))


def line_of(key: str) -> int | None:
    """The line that an id stands for in a file of lines, if any."""
    return int(key) if re.fullmatch("[1-9][0-9]{0,8}", key) else None


@dataclass
class EditedRecords:
    """The stored items with a change."""

    read: Records
    subjects: set[str]
    """Known once read. An interrupted change is finished by one about the same."""


def about_systems(names: Iterable[str]) -> set[str]:
    return {f"system {name}" for name in names}


def without_systems(campaign: Campaign, systems: Collection[str]) -> EditedRecords:
    def records(warn: Warn) -> Iterator[ItemRecord]:
        for record in stored_records(campaign):
            outputs = [output for output in record.outputs if output.system not in systems]
            if outputs or campaign.spec.submissions:
                yield replace(record, outputs=outputs)

    return EditedRecords(records, about_systems(systems))
