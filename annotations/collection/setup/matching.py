"""Makes a campaign's stored items match a stream of records, and says what that takes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotations.campaigns.models import Campaign, Item
from annotations.collection.models import Unit
from annotations.collection.reservations import reservation_of
from annotations.collection.setup.changes import ItemChange, change_of, count_change
from annotations.collection.setup.documents import document_changes, whole_documents
from annotations.collection.setup.drafts import draft_of
from annotations.collection.setup.human_part import ReadItem
from annotations.collection.setup.writer import block_of, last_task, write_changes
from annotations.collection.throttle import throttled
from annotations.database import batches
from evalhub.core.items import ItemRecord
from evalhub.core.progress import Progress
from evalhub.planning.columns import LineupPlanner
from evalhub.planning.human_sample import Candidate
from evalhub.planning.units import ScreenPlanner

OUTPUTS_AT_ONCE = 600
_PREPARED = ("content_units", "reference_count")


@dataclass
class Contents:
    counts: Counter[str] = field(default_factory=Counter)
    systems: dict[str, None] = field(default_factory=dict)
    replaced: set[str] = field(default_factory=set)
    """The systems that have another output for an item than before."""
    tags: dict[str, None] = field(default_factory=dict)
    reservations: set[int] = field(default_factory=set)
    most_versions: int = 1
    added: list[str] = field(default_factory=list)
    """The keys of the items that are new."""
    leaving: set[int] = field(default_factory=set)
    returning: set[int] = field(default_factory=set)
    """The ids of the units that are withdrawn, and of those that come back."""
    read: list[ReadItem] = field(default_factory=list)
    """The items with a screen, where people get a sample of them."""


def match_items(
    campaign: Campaign, records: Iterable[ItemRecord], progress: Progress, *, write: bool
) -> Contents:
    contents, after_task = Contents(), last_task()
    for changes in throttled(_changes(campaign, records)):
        for change in changes:
            _note(campaign, change, contents)
        if write:
            write_changes(campaign, changes, after_task)
        progress(_("Reading items"), contents.counts["items"], 0)
    return contents


def _changes(campaign: Campaign, records: Iterable[ItemRecord]) -> Iterator[list[ItemChange]]:
    protocol, spec = campaign.protocol, campaign.spec
    planner = ScreenPlanner(
        protocol.min_outputs_per_screen, protocol.outputs_per_screen, spec.seed, spec.pair_design
    )
    unmatched = defaultdict(list)
    for key, pk in Item.objects.filter(campaign_id=campaign.pk or 0).values_list("key", "pk"):
        unmatched[key].append(pk)
    lineups = LineupPlanner(protocol.outputs_per_screen, spec.seed)
    in_documents = protocol.shows_documents
    in_batches = whole_documents if in_documents else _small_batches
    for batch in in_batches(records, OUTPUTS_AT_ONCE):
        stored = defaultdict(list)
        for item in _with_parts([pk for one in batch for pk in unmatched.pop(one.key, [])]):
            stored[item.key].append(item)
        drafts = (draft_of(_as_given(one, stored[one.key]), protocol) for one in batch)
        if in_documents:
            yield list(document_changes(drafts, stored, lineups, protocol))
        else:
            yield [change_of(draft, stored[draft.key], planner) for draft in drafts]
    for ids in batches(chain.from_iterable(unmatched.values()), 50):
        leaving = _with_parts(ids).filter(withdrawn=False)
        yield [change_of(None, [item], planner) for item in leaving]


def _as_given(record: ItemRecord, stored: list[Item]) -> ItemRecord:
    """A record that was read back holds what its first stage added, and would seem a new item."""
    for item in stored:
        is_prepared = any(unit.stage == Unit.Stage.PREPARING for unit in item.units.all())
        if is_prepared and record.material == item.material:
            given = {name: one for name, one in record.material.items() if name not in _PREPARED}
            return replace(record, material=given)
    return record


def _with_parts(ids: list[int]) -> QuerySet[Item]:
    return Item.objects.filter(pk__in=ids).prefetch_related("outputs", "units")


def _small_batches(records: Iterable[ItemRecord], most: int) -> Iterator[list[ItemRecord]]:
    batch, outputs = [], 0
    for record in records:
        batch.append(record)
        outputs += len(record.outputs) + 1
        if outputs >= most:
            yield batch
            batch, outputs = [], 0
    if batch:
        yield batch


def _note(campaign: Campaign, change: ItemChange, contents: Contents) -> None:
    count_change(change, contents.counts, contents.replaced)
    contents.leaving.update(unit.pk for unit in change.withdrawn)
    contents.returning.update(unit.pk for unit, _shown in change.kept if unit.withdrawn)
    if draft := change.draft:
        if not change.replaced and (change.item is None or change.item.withdrawn):
            contents.added.append(draft.key)
        if campaign.spec.human_items and (change.new_screens or change.kept):
            about = draft.fields["tags"], len(draft.fields["source"])
            candidate = Candidate(block_of(campaign, draft), *about)
            contents.read.append(ReadItem(draft.key, candidate, len(change.new_screens)))
        lineups = len(change.new_placements) + len(change.kept_placements)
        contents.most_versions = max(contents.most_versions, lineups or len(draft.outputs))
        contents.tags |= dict.fromkeys(draft.fields["tags"])
        contents.reservations.add(reservation_of(campaign.spec, draft.key, draft.fields["tags"]))
        for output in draft.outputs.values():
            for system, produced in output.systems.items():
                contents.systems[system] = None
                contents.tags |= dict.fromkeys(produced["tags"])
