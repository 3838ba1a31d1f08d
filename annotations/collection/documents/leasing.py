"""A lease is one part of one document, in one lineup. Callers hold the pool's lock."""

import json
import random
import secrets
from collections.abc import Sequence

from django.utils.crypto import salted_hmac

from annotations.collection import choosing
from annotations.collection.choosing import Run
from annotations.collection.document_layout import PARTS, Layout, lineup_of, outputs_in
from annotations.collection.loaded_annotator import LoadedAnnotator
from annotations.collection.searching import Block, OpenSlot, WorkSeeker
from annotations.collection.tasks import PlannedTask
from annotations.database import select
from evalhub.core.kinds import Kind

_rng = random.SystemRandom()


def first_part(
    annotator: LoadedAnnotator, blocks: list[Block], most: int | None, rotates: bool
) -> list[OpenSlot]:
    """Of the next document. Under a cap, a part is cut only if none of these fits whole."""
    turn = annotator.id + annotator.counters.leases
    offers = [(block, _opening(block, turn, rotates)) for block in blocks]
    fitting = (offer for offer in offers if most is None or len(offer[1]) <= most)
    block, part = next(fitting, offers[0])
    return _take(annotator, block, part, rotates)[:most]


def next_part(
    annotator: LoadedAnnotator, rest: Block, run: int, most: int | None, rotates: bool
) -> list[OpenSlot]:
    """Of a begun document: in the lineup of `run` if that has any left, else in another."""
    parts = _in_lineup(rest, run)
    if not rest or (rotates and not parts):
        return []
    return _take(annotator, rest, parts[0] if parts else _opening(rest, 0, False), rotates)[:most]


def _in_lineup(block: Block, run: int) -> list[Run]:
    return [part for part in choosing.runs_of(block) if lineup_of(part[0].run) == lineup_of(run)]


def _opening(block: Block, turn: int, rotates: bool) -> Run:
    run = choosing.next_version(block, turn)[0].run if rotates else _rng.choice(block).run
    return _in_lineup(block, run)[0]


def _take(annotator: LoadedAnnotator, block: Block, part: Run, rotates: bool) -> Run:
    """Others leave the rest of the document to this person while there is other work."""
    counters, run = annotator.counters, part[0].run
    rest = [slot for slot in block if slot.run != run]
    to_come = _in_lineup(rest, run) or ([] if rotates or not rest else [_opening(rest, 0, False)])
    if to_come:
        counters.begun_block, counters.begun_run = part[0].block, to_come[0][0].run
    counters.cursor = part[0].block + 1
    return _in_reading_order(part)


def _in_reading_order(part: Run) -> Run:
    units = ", ".join(f"{slot.unit_id:d}" for slot in part)
    places = dict(
        select(
            "SELECT u.id, i.place FROM collection_unit u "
            f"JOIN campaigns_item i ON i.id = u.item_id WHERE u.id IN ({units})"
        )
    )
    return sorted(part, key=lambda slot: places[slot.unit_id])


def drafted_and_lapsed(seeker: WorkSeeker) -> frozenset[int]:
    """The documents that someone left half done, for lunch or for the night."""
    rows = select(
        """
        SELECT DISTINCT u.block FROM collection_annotator a
        JOIN collection_task t ON t.annotator_id = a.id AND t.state = 'held'
        JOIN collection_unit u ON u.id = t.unit_id
        WHERE a.campaign_id = %s AND a.held > 0 AND a.lease_until IS NULL AND a.stopped = ''
            AND NOT a.excluded AND t.draft IS NOT NULL AND NOT t.surplus""",
        seeker.campaign.pk,
    )
    return frozenset(block for (block,) in rows)


def planned_part(annotator: LoadedAnnotator, part: Sequence[OpenSlot]) -> list[PlannedTask]:
    """The columns' order is this person's own, and the same in every part of the document."""
    screen, tasks = new_screen_id(), []
    for slot in part:
        layout: Layout = json.loads(slot.layout or "{}")
        lot = salted_hmac("columns", f"{annotator.id} {slot.block} {lineup_of(slot.run)}").digest()
        random.Random(lot).shuffle(layout["columns"])
        layout["screen"] = screen
        outputs = outputs_in(layout["columns"])
        claim = {"slot_id": slot.id, "conflict": slot.conflict}
        tasks.append(PlannedTask(Kind.REAL, slot.unit_id, outputs, None, **claim, layout=layout))
    return tasks


def new_screen_id() -> str:
    return secrets.token_hex(8)


def assigned_work_left(annotator_id: int) -> int | None:
    """The segments that are kept for this person and not yet leased; None without assignments."""
    ((assignments, left),) = select(
        f"""
        SELECT COUNT(*), SUM((
            SELECT COUNT(DISTINCT s.unit_id) FROM collection_slot s
            JOIN collection_unit u ON u.id = s.unit_id
            WHERE s.campaign_id = g.campaign_id AND s.block = g.block AND s.task_id IS NULL
                AND u.run / {PARTS:d} = g.lineup AND NOT EXISTS (
                    SELECT 1 FROM collection_task t WHERE t.annotator_id = g.annotator_id
                        AND t.conflict = COALESCE(u.conflict, u.id))))
        FROM collection_assignment g WHERE g.annotator_id = %s""",
        annotator_id,
    )
    return int(left or 0) if assignments else None
