"""What must change for a document's stored units to match its segments. Nothing here writes."""

from collections.abc import Iterable, Iterator, Mapping

from django.utils.translation import gettext as _

from annotations.campaigns.models import Item
from annotations.collection.digests import digest_of
from annotations.collection.document_layout import PARTS, lineup_of
from annotations.collection.models import Unit
from annotations.collection.setup.changes import ItemChange, PlacedColumn, Placement, replacing
from annotations.collection.setup.drafts import ItemDraft
from evalhub.core.items import ItemRecord
from evalhub.errors import InputError, Setting
from evalhub.formats.items.documents import gather
from evalhub.formats.items.spool import spooled
from evalhub.planning.columns import Column, Lineup, LineupPlanner, parts_of
from evalhub.protocols import Protocol


def whole_documents(records: Iterable[ItemRecord], outputs: int) -> Iterator[list[ItemRecord]]:
    """Batches of about this many outputs. A segment that was added later joins its document."""
    with spooled() as spool:
        batch: list[ItemRecord] = []
        size = 0
        blocks = gather(records, spool, None)
        if blocks and not any(spool.get(block.tickets[0]).document for block in blocks):
            message = _("`screen: document` needs to know which segments make a document.")
            raise InputError(message, settings=[Setting("data", "documents")])
        for block in blocks:
            segments = [spool.get(ticket) for ticket in block.tickets]
            batch += segments
            size += sum(len(segment.outputs) + 1 for segment in segments)
            if size >= outputs:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch


def document_changes(
    drafts: Iterable[ItemDraft],
    stored: Mapping[str, list[Item]],
    planner: LineupPlanner,
    protocol: Protocol,
) -> Iterator[ItemChange]:
    asks_about_whole = any(question.about == "document" for question in protocol.questions)
    documents: dict[tuple[str, str], list[ItemDraft]] = {}
    for draft in drafts:
        name = draft.fields["document"]
        documents.setdefault((name, "" if name else draft.key), []).append(draft)
    for segments in documents.values():
        digests = [
            {system: digest for digest, one in draft.outputs.items() for system in one.systems}
            for draft in segments
        ]
        systems = {system for own in digests for system in own}
        wholes = {system: digest_of([own.get(system) for own in digests]) for system in systems}
        lineups = planner.plan(wholes, *_stored_lineups(segments, stored, wholes))
        parts = parts_of(len(segments), protocol.segments_per_screen)
        for place, (draft, own) in enumerate(zip(segments, digests, strict=True)):
            draft.fields["place"] = place
            wanted = [
                Placement(
                    run=number * PARTS + parts[place],
                    columns=[
                        PlacedColumn(own.get(column[0]), list(column), wholes[column[0]])
                        for column in lineup
                    ],
                    parts=parts[-1] + 1,
                    is_last=place == len(segments) - 1,
                )
                for number, lineup in lineups.items()
            ]
            shown = [one for one in wanted if one.digests]
            yield _change(draft, stored[draft.key], shown, asks_about_whole)


def _stored_lineups(
    segments: list[ItemDraft], stored: Mapping[str, list[Item]], wholes: Mapping[str, str]
) -> tuple[dict[int, Lineup], dict[int, Lineup]]:
    """Those in use, and those that were withdrawn. A text keeps its column under a new name."""
    makers: dict[str, Column] = {}
    for system in sorted(wholes):
        makers[wholes[system]] = (*makers.get(wholes[system], ()), system)
    in_use: dict[int, Lineup] = {}
    withdrawn: dict[int, Lineup] = {}
    for draft in segments:
        own = (item for item in stored[draft.key] if item.document == draft.fields["document"])
        for unit in (unit for item in own for unit in item.units.all()):
            cells = unit.layout["columns"]
            lineup = [makers.get(cell["whole"], tuple(cell["systems"])) for cell in cells]
            (withdrawn if unit.withdrawn else in_use).setdefault(lineup_of(unit.run), lineup)
    return in_use, {number: one for number, one in withdrawn.items() if number not in in_use}


def _has_same_wholes(unit: Unit, placement: Placement) -> bool:
    stored = {cell["whole"] for cell in unit.layout["columns"]}
    return all(column.whole in stored for column in placement.columns)


def _change(
    draft: ItemDraft, stored: list[Item], wanted: list[Placement], asks_about_whole: bool
) -> ItemChange:
    item = next((one for one in stored if one.digest == draft.digest), None)
    change = replacing(ItemChange(draft, item), stored)
    digests = {output.pk: output.digest for output in item.outputs.all()} if item else {}
    # A segment that moves to another document is judged anew there.
    is_in_place = item is not None and item.document == draft.fields["document"]
    units = sorted(item.units.all(), key=lambda unit: unit.withdrawn) if item else []
    for placement in wanted:
        for unit in units if is_in_place else ():
            shown, needed = {digests[pk] for pk in unit.outputs}, set(placement.digests)
            # A screen that only loses a system still holds the judgments of the others.
            fits = needed == shown or (needed < shown and not unit.withdrawn)
            if fits and asks_about_whole and placement.is_last:
                # A change anywhere in a document outdates the answers about all of it.
                fits = _has_same_wholes(unit, placement)
            if fits and lineup_of(unit.run) == lineup_of(placement.run):
                change.kept.append((unit, placement.digests))
                change.kept_placements[unit.pk] = placement
                break
        else:
            change.new_screens.append(placement.digests)
            change.new_placements.append(placement)
    change.withdrawn += [
        unit for unit in units if not unit.withdrawn and unit.pk not in change.kept_placements
    ]
    return change
