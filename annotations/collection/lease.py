"""Filling an annotator's queue with a few whole items."""

import json
import random
import time
from collections import Counter
from datetime import timedelta
from itertools import groupby
from typing import NamedTuple

from django.db.models import F, Q
from django.utils import timezone

from annotations.collection import slots
from annotations.collection.extensions import control_share
from annotations.collection.models import Annotator, Pool, Slot, Task, new_task_id
from annotations.collection.reservations import reservation_for
from annotations.collection.seats import Seat
from annotations.collection.tasks import Planned
from annotations.database import insert, select

MOST_TASKS = 16
# Slots are reopened behind the cursor by expiry and exclusion, and added there by updates.
LEASES_BETWEEN_SCANS = 16
ABSENT_AFTER = timedelta(days=1)
_rng = random.SystemRandom()


class OpenSlot(NamedTuple):
    id: int
    block: int
    unit_id: int
    run: int
    conflict: int
    outputs: str


Run = list[OpenSlot]


def lease(seat: Seat) -> None:
    """Add tasks to an empty queue. The caller holds the seat's lock, and saves it."""
    annotator = seat.annotator() if seat.extensions else None
    if annotator:
        for extension in seat.extensions:
            if prelude := extension.prelude(annotator):
                _enqueue(seat, prelude)
                return
        seat.lock()  # A prelude may have ended in a failed test.
    room = room_left(seat)
    if seat.dismissed or room == 0:
        return
    # Small leases near the end, so that nobody waits while another sits on the rest.
    wanted = max(1, min(MOST_TASKS, slots.lock_pool(seat.campaign) // 32))
    most = None if room is None else max(1, int(room * (1 - control_share(seat.campaign))))
    runs = _choose_runs(seat, wanted, most)
    _rng.shuffle(runs)
    tasks = [_planned(slot) for run in runs for slot in run]
    if annotator and tasks:
        for extension in seat.extensions:
            tasks = extension.mix(annotator, tasks, _rng)
    _enqueue(seat, tasks[:room])


def room_left(seat: Seat) -> int | None:
    """How many more tasks the cap allows beyond the queue, if there is a cap."""
    cap = seat.campaign.spec.max_tasks
    return None if cap is None else max(0, cap - seat.counters.done - seat.counters.held)


def resume(seat: Seat) -> None:
    """Take back what is still free of a lapsed lease.

    The task on their screen stays even without a slot, so that what they typed is not lost.
    """
    slots.lock_pool(seat.campaign)
    queue = Task.objects.filter(annotator=seat.id, state=Task.State.HELD).order_by("place")
    tasks = list(queue.values_list("pk", "unit", "kind"))
    lost = [
        task_id
        for task_id, unit_id, kind in tasks
        if kind == "real"
        and not slots.retake(seat.campaign, task_id, unit_id)
        and task_id != tasks[0][0]
    ]
    discard(seat, lost)


def discard(seat: Seat, task_ids: list[int]) -> None:
    """Take unanswered tasks that fill no slot out of the queue."""
    tasks = Task.objects.filter(pk__in=task_ids)
    seat.counters.held -= len(task_ids)
    seat.counters.real_tasks -= tasks.filter(kind="real").count()
    tasks.delete()
    seat.renew_lease()


def others_hold_work(seat: Seat) -> bool:
    """Whether a slot that this person could fill may yet return to the pool."""
    holders = Annotator.objects.filter(campaign=seat.campaign, lease_until__isnull=False)
    held = Task.objects.filter(annotator__in=holders, state=Task.State.HELD, kind="real")
    mine = Task.objects.filter(annotator=seat.id, conflict__isnull=False)
    for_me = F("unit__reserved").bitand(reservation_for(seat.campaign.spec, seat.name))
    theirs = Slot.objects.alias(for_me=for_me).filter(
        Q(unit__reserved=0) | Q(for_me__gt=0),
        task__in=held.exclude(conflict__in=mine.values("conflict")),
    )
    if Pool.objects.filter(campaign=seat.campaign, one_version_each=True).exists():
        theirs = theirs.exclude(block__in=mine.values("unit__block"))
    return theirs.exists()


def _choose_runs(seat: Seat, wanted: int, most: int | None) -> list[Run]:
    rotating = seat.campaign.protocol.second_look != "fine"
    chosen: list[Run] = []
    count = 0
    for block in _open_blocks(seat, rotating):
        runs = _runs_of(block)
        if rotating:
            runs = [
                _next_version(runs, block, turn=seat.id + seat.counters.real_tasks + len(chosen))
            ]
        size = sum(map(len, runs))
        if most is not None and count + size > most:
            # A part of an item only where the cap leaves room for no whole one.
            return chosen or _cut(runs, most)
        chosen += runs
        count += size
        seat.counters.cursor = block[0].block + 1
        if count >= wanted:
            break
    return chosen


def _open_blocks(seat: Seat, rotating: bool) -> list[list[OpenSlot]]:
    """The next few items or documents with open slots for this person, in serving order."""
    starts = [seat.counters.cursor, 0]
    searches = [(start, rotating) for start in starts]
    if not rotating and seat.counters.leases % LEASES_BETWEEN_SCANS == 0:
        searches = [(0, False)]
    elif rotating and not _one_version_each(seat):
        searches += [(start, False) for start in starts]
    for start, unseen_only in dict.fromkeys(searches):
        if blocks := _search(seat, start, unseen_only):
            return blocks
    return []


def _search(seat: Seat, start: int, unseen_only: bool, limit: int = 96) -> list[list[OpenSlot]]:
    unseen = f"""
        AND s.block NOT IN (
            SELECT v.block FROM collection_task t JOIN collection_unit v ON v.id = t.unit_id
            WHERE t.annotator_id = {seat.id:d} AND t.conflict IS NOT NULL)"""
    # The subqueries keep either planner on the index of open slots, whatever its statistics say.
    rows = select(
        f"""
        SELECT s.id, s.block, s.unit_id FROM collection_slot s
        WHERE s.campaign_id = %s AND s.task_id IS NULL AND s.block >= %s
            {unseen if unseen_only else ""}
            AND (SELECT (u.reserved = 0 OR u.reserved & %s > 0) AND NOT EXISTS (
                    SELECT 1 FROM collection_task t
                    WHERE t.annotator_id = %s AND t.conflict = COALESCE(u.conflict, u.id))
                FROM collection_unit u WHERE u.id = s.unit_id)
        ORDER BY s.block, s.unit_id LIMIT %s""",
        seat.campaign.pk,
        start,
        reservation_for(seat.campaign.spec, seat.name),
        seat.id,
        limit,
    )
    if len(rows) == limit:
        # The last block may be cut short.
        rows = [row for row in rows if row[1] != rows[-1][1]]
        if not rows:
            return _search(seat, start, unseen_only, limit * 8)
    if not rows:
        return []
    ids = ", ".join(f"{unit_id:d}" for unit_id in {row[2] for row in rows})
    sql = (
        f"SELECT id, run, COALESCE(conflict, id), outputs FROM collection_unit WHERE id IN ({ids})"
    )
    units = {unit_id: rest for unit_id, *rest in select(sql)}
    found = [OpenSlot(*row, *units[row[2]]) for row in rows]
    return [list(block) for _, block in groupby(found, key=lambda slot: slot.block)]


def _one_version_each(seat: Seat) -> bool:
    """A second look is allowed with too few raters to rotate, or with nobody left to come."""
    campaign = seat.campaign
    pool = Pool.objects.get(campaign=campaign)
    needed = pool.most_versions * campaign.spec.raters_per_item
    active = Annotator.objects.filter(campaign=campaign, stopped="", excluded=False)
    since = timezone.now() - ABSENT_AFTER
    others_to_come = active.exclude(pk=seat.id).filter(
        Q(created_at__gt=since) | Q(shown_at__gt=since.timestamp()), real_tasks__lt=pool.items
    )
    one_each = campaign.protocol.second_look == "forbidden" or (
        active.count() >= needed and others_to_come.exists()
    )
    if one_each != pool.one_version_each:
        slots.describe_pool(campaign, one_version_each=one_each)
    return one_each


def _runs_of(block: list[OpenSlot]) -> list[Run]:
    """One slot for each unit, grouped by version."""
    runs: dict[int, Run] = {}
    for slot in {slot.unit_id: slot for slot in block}.values():
        runs.setdefault(slot.run, []).append(slot)
    return [runs[run] for run in sorted(runs)]


def _next_version(runs: list[Run], block: list[OpenSlot], turn: int) -> Run:
    """The least judged version; among equals, each person goes round the systems."""
    open_slots = Counter(slot.run for slot in block)
    turn %= len(runs)
    run = max(runs[turn:] + runs[:turn], key=lambda run: open_slots[run[0].run] / len(run))
    return list({slot.conflict: slot for slot in run}.values())


def _cut(runs: list[Run], most: int) -> list[Run]:
    _rng.shuffle(runs)
    kept = []
    for run in runs:
        kept.append(run[:most])
        most -= len(kept[-1])
    return kept


def _planned(slot: OpenSlot) -> Planned:
    outputs = json.loads(slot.outputs)
    _rng.shuffle(outputs)
    return Planned("real", slot.unit_id, outputs, slot_id=slot.id, conflict=slot.conflict)


def _enqueue(seat: Seat, tasks: list[Planned]) -> None:
    if not tasks:
        return
    counters = seat.counters
    rows = [
        {
            "public_id": new_task_id(),
            "annotator_id": seat.id,
            "unit_id": task.unit_id,
            "kind": task.kind,
            "conflict": task.conflict,
            "place": place,
            "outputs": json.dumps(task.outputs),
            "control": None if task.control is None else json.dumps(task.control),
            "state": Task.State.HELD.value,
        }
        for place, task in enumerate(tasks, counters.next_place)
    ]
    stored = zip(tasks, insert("collection_task", rows), strict=True)
    claims = [(task.slot_id, task_id) for task, task_id in stored if task.slot_id]
    slots.fill(seat.campaign, claims)
    counters.held += len(tasks)
    counters.next_place += len(tasks)
    counters.real_tasks += len(claims)
    counters.leases += 1
    counters.shown_at = time.time()
    seat.renew_lease()
