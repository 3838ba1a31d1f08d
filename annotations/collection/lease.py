"""Filling an annotator's queue with a few whole items."""

import json
import random
import time
from dataclasses import replace

from django.db.models import F, Q, QuerySet

from annotations.campaigns.models import Campaign
from annotations.collection import slots
from annotations.collection.allotting import allot, taker_of
from annotations.collection.documents.leasing import planned_part
from annotations.collection.extensions import control_share, extensions_of
from annotations.collection.models import Annotator, Pool, Slot, Task, new_task_id
from annotations.collection.passing import can_pass_work, holds_work_for
from annotations.collection.reservations import reservation_for
from annotations.collection.searching import (
    Begun,
    OpenSlot,
    Taker,
    open_blocks,
)
from annotations.collection.seats import Seat
from annotations.collection.stages import second_stage_is_coming
from annotations.collection.tasks import Planned
from annotations.database import insert
from evalhub.core.kinds import Kind

_rng = random.SystemRandom()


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
        seat.counters.begun_block = seat.counters.begun_run = None
        return
    most = None if room is None else max(1, int(room * (1 - control_share(seat.campaign))))
    allotted = allot(seat, most)
    in_documents = seat.campaign.protocol.shows_documents
    tasks = planned_part(seat, allotted) if in_documents else list(map(_planned, allotted))
    if annotator:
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
    if seat.lapsed_for_good:
        return
    slots.lock_pool(seat.campaign)
    queue = Task.objects.filter(annotator=seat.id, state=Task.State.HELD).order_by("place")
    if seat.campaign.protocol.shows_documents:
        _resume_document(seat, queue)
        return
    tasks = list(queue.values_list("pk", "unit", "kind"))
    lost = [
        task_id
        for task_id, unit_id, kind in tasks
        if kind == Kind.REAL
        and not slots.retake(seat.campaign, task_id, unit_id)
        and task_id != tasks[0][0]
    ]
    discard(seat, lost)


def _resume_document(seat: Seat, queue: QuerySet[Task]) -> None:
    """It stays whole on a page that is open. Loaded again, it keeps only what was typed."""
    wanted = queue.filter(kind=Kind.REAL, surplus=False).values_list("pk", "unit")
    lost = [pk for pk, unit_id in wanted if not slots.retake(seat.campaign, pk, unit_id)]
    Task.objects.filter(pk__in=lost).update(surplus=True)
    seat.renew_lease()


def discard(seat: Seat, task_ids: list[int]) -> None:
    """Take unanswered tasks that fill no slot out of the queue."""
    tasks = Task.objects.filter(pk__in=task_ids)
    seat.counters.held -= len(task_ids)
    seat.counters.real_tasks -= tasks.filter(kind=Kind.REAL).count()
    tasks.delete()
    seat.renew_lease()


def others_hold_work(seat: Seat) -> bool:
    """Whether a slot that this person could fill may yet come to them."""
    if seat.reason_to_wait:
        return True
    if seat.campaign.protocol.shows_documents:
        one_each = Pool.objects.filter(campaign=seat.campaign, one_version_each=True).exists()
        return holds_work_for(replace(taker_of(seat), unseen_only=one_each))
    holders = Annotator.objects.filter(campaign=seat.campaign, lease_until__isnull=False)
    held = Task.objects.filter(annotator__in=holders, state=Task.State.HELD, kind=Kind.REAL)
    mine = Task.objects.filter(annotator=seat.id, conflict__isnull=False)
    for_me = F("unit__reserved").bitand(reservation_for(seat.campaign.spec, seat.name))
    theirs = Slot.objects.alias(for_me=for_me).filter(
        Q(unit__reserved=0) | Q(for_me__gt=0),
        task__in=held.exclude(conflict__in=mine.values("conflict")),
    )
    if Pool.objects.filter(campaign=seat.campaign, one_version_each=True).exists():
        theirs = theirs.exclude(block__in=mine.values("unit__block"))
    return theirs.exists()


def work_can_reach_a_newcomer(campaign: Campaign) -> bool:
    stranger = Taker(campaign)
    return campaign.state == Campaign.State.OPEN and (
        bool(open_blocks(stranger, 0, Begun()))
        or can_pass_work(stranger)
        or any(extension.more_work_may_come(campaign) for extension in extensions_of(campaign))
        or second_stage_is_coming(campaign)
    )


def _planned(slot: OpenSlot) -> Planned:
    outputs = json.loads(slot.outputs)
    _rng.shuffle(outputs)
    return Planned(Kind.REAL, slot.unit_id, outputs, slot_id=slot.id, conflict=slot.conflict)


def _enqueue(seat: Seat, tasks: list[Planned]) -> None:
    if not tasks:
        return
    counters = seat.counters
    rows = [
        {
            "public_id": new_task_id(),
            "annotator_id": seat.id,
            "unit_id": task.unit_id,
            "kind": str(task.kind),
            "conflict": task.conflict,
            "place": place,
            "outputs": json.dumps(task.outputs),
            "control": None if task.control is None else json.dumps(task.control),
            "layout": task.layout and json.dumps(task.layout),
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
