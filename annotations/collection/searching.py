"""Finding the open slots that one person may fill. Callers hold the pool's lock."""

import time
from collections import Counter
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from django.conf import settings

from annotations.campaigns.models import Campaign
from annotations.collection.document_layout import PARTS
from annotations.database import numbers, select


class OpenSlot(NamedTuple):
    id: int
    block: int
    unit_id: int
    run: int
    conflict: int
    outputs: str
    layout: str | None


Block = list[OpenSlot]


@dataclass(frozen=True)
class WorkSeeker:
    """Someone who looks for work; by default, a stranger who has yet to join."""

    campaign: Campaign
    id: int = 0
    real_tasks: int = 0
    reservation: int = 0
    unseen_only: bool = False
    """Only blocks of which they have seen no version."""
    leaving_to: int | None = None
    """If set, only what is reserved for them and for nobody with these reservations."""
    counts_held_slots: bool = False
    """Whether to ask what they could judge if those who hold it let go."""

    @property
    def may_judge(self) -> str:
        """An SQL condition on a unit `u`."""
        is_open_to_them = f"(u.reserved = 0 OR u.reserved & {self.reservation:d} > 0)"
        if self.campaign.protocol.shows_documents:
            is_open_to_them = _by_assignment(self, is_open_to_them)
        condition = f"""
            {is_open_to_them} AND NOT EXISTS (
                SELECT 1 FROM collection_task mine
                WHERE mine.annotator_id = {self.id:d}
                    AND mine.conflict = COALESCE(u.conflict, u.id))"""
        if self.leaving_to is not None:
            condition += f" AND u.reserved > 0 AND u.reserved & {self.leaving_to:d} = 0"
        return condition

    @property
    def may_enter(self) -> str:
        """An SQL condition on the block of a slot `s`."""
        if not self.unseen_only:
            return "TRUE"
        return f"""s.block NOT IN (
            SELECT v.block FROM collection_task seen JOIN collection_unit v ON v.id = seen.unit_id
            WHERE seen.annotator_id = {self.id:d} AND seen.conflict IS NOT NULL)"""


def _by_assignment(seeker: WorkSeeker, otherwise: str) -> str:
    """Someone with assignments gets just those. Others get the slots that no assignee needs."""
    of_unit = f"g.block = u.block AND g.lineup = u.run / {PARTS:d}"
    theirs = f"SELECT 1 FROM collection_assignment g WHERE g.annotator_id = {seeker.id:d}"
    still_to_come = f"""
        SELECT COUNT(*) FROM collection_assignment g
        JOIN collection_annotator assignee ON assignee.id = g.annotator_id
        WHERE {of_unit} AND g.campaign_id = {seeker.campaign.pk:d}
            AND assignee.stopped = '' AND NOT assignee.excluded AND NOT EXISTS (
                SELECT 1 FROM collection_task had
                LEFT JOIN collection_slot filled ON filled.task_id = had.id
                WHERE had.annotator_id = assignee.id AND had.conflict = COALESCE(u.conflict, u.id)
                    AND (had.state <> 'held' OR filled.id IS NOT NULL))"""
    # A held slot counts too, since it may yet be passed on.
    to_be_had = """
        SELECT COUNT(*) FROM collection_slot place
        LEFT JOIN collection_task holder ON holder.id = place.task_id
        WHERE place.unit_id = u.id AND (holder.id IS NULL OR {})"""
    is_held_by_others = f"""holder.state = 'held' AND NOT EXISTS (
        SELECT 1 FROM collection_assignment g
        WHERE {of_unit} AND g.annotator_id = holder.annotator_id)"""
    spare = to_be_had.format(is_held_by_others if seeker.counts_held_slots else "FALSE")
    return f"""(
        CASE WHEN EXISTS ({theirs}) THEN EXISTS ({theirs} AND {of_unit})
        ELSE {otherwise} AND ({still_to_come}) < ({spare}) END)"""


class BegunByOthers(NamedTuple):
    """What others have begun and will go on with, so that no slot of it is to spare."""

    blocks: frozenset[int] = frozenset()
    runs: frozenset[tuple[int, int]] = frozenset()
    """Each with its block."""


def begun_by_others(seeker: WorkSeeker) -> BegunByOthers:
    # For a moment between two leases a person holds nothing.
    beginnings = Counter(
        select(
            """
            SELECT begun_block, begun_run FROM collection_annotator
            WHERE campaign_id = %s AND begun_block IS NOT NULL AND id <> %s
                AND stopped = '' AND NOT excluded
                AND (lease_until IS NOT NULL OR held = 0 AND shown_at > %s)""",
            seeker.campaign.pk,
            seeker.id,
            time.time() - settings.EVALHUB_LEASE_SECONDS,
        )
    )
    if not beginnings:
        return BegunByOthers()
    people = Counter(block for block, _run in beginnings.elements())
    places = select(
        f"""
        SELECT o.block, u.run, MAX(o.places) FROM (
            SELECT block, unit_id, COUNT(*) AS places FROM collection_slot
            WHERE campaign_id = %s AND task_id IS NULL AND block IN ({numbers(people)})
            GROUP BY block, unit_id) o
        JOIN collection_unit u ON u.id = o.unit_id GROUP BY o.block, u.run""",
        seeker.campaign.pk,
    )
    with_room = {block for block, _run, count in places if count > people[block]}
    return BegunByOthers(
        frozenset(block for block, _run, _count in places) - with_room,
        frozenset((block, run) for block, run, count in places if count <= beginnings[block, run]),
    )


def open_blocks(
    seeker: WorkSeeker,
    start: int,
    avoiding: BegunByOthers,
    *,
    end: int | None = None,
    limit: int = 96,
) -> list[Block]:
    """The next few items or documents with slots for this person, in serving order."""
    of_slot, of_unit = [seeker.may_enter], [seeker.may_judge]
    if end is not None:
        of_slot.append(f"s.block <= {end:d}")
    if avoiding.blocks:
        of_slot.append(f"s.block NOT IN ({numbers(avoiding.blocks)})")
    if avoiding.runs:
        runs = ", ".join(f"({numbers(run)})" for run in avoiding.runs)
        of_unit.append(f"(u.block, u.run) NOT IN (VALUES {runs})")
    # The subquery keeps either planner on the index of open slots, whatever its statistics say.
    rows = select(
        f"""
        SELECT s.id, s.block, s.unit_id FROM collection_slot s
        WHERE s.campaign_id = %s AND s.task_id IS NULL AND s.block >= %s
            AND {" AND ".join(of_slot)}
            AND (SELECT {" AND ".join(of_unit)} FROM collection_unit u WHERE u.id = s.unit_id)
        ORDER BY s.block, s.unit_id LIMIT %s""",
        seeker.campaign.pk,
        start,
        limit,
    )
    if len(rows) == limit:
        # The last block may be cut short.
        rows = [row for row in rows if row[1] != rows[-1][1]]
        if not rows:
            return open_blocks(seeker, start, avoiding, end=end, limit=limit * 8)
    if not rows:
        return []
    described = select(
        "SELECT id, run, COALESCE(conflict, id), outputs, layout FROM collection_unit "
        f"WHERE id IN ({numbers({row[2] for row in rows})})"
    )
    units = {unit_id: rest for unit_id, *rest in described}
    found = [OpenSlot(*row, *units[row[2]]) for row in rows]
    return [list(block) for _, block in groupby(found, key=lambda slot: slot.block)]
