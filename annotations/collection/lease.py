"""Filling an annotator's queue with a few whole items."""

import json
import random
import time
from dataclasses import replace

from django.db.models import F, Q

from annotations.campaigns.models import Campaign
from annotations.collection import slots
from annotations.collection.allotting import allot, seeker_of
from annotations.collection.documents.leasing import planned_part
from annotations.collection.extensions import control_share, extensions_of
from annotations.collection.loaded_annotator import LoadedAnnotator
from annotations.collection.models import Annotator, Pool, Slot, Task, new_task_id
from annotations.collection.passing import can_pass_work, holds_work_for
from annotations.collection.reservations import reservation_for
from annotations.collection.searching import (
    BegunByOthers,
    OpenSlot,
    WorkSeeker,
    open_blocks,
)
from annotations.collection.stages import second_stage_is_coming
from annotations.collection.tasks import PlannedTask
from annotations.database import insert
from evalhub.core.kinds import Kind

_rng = random.SystemRandom()


def lease(annotator: LoadedAnnotator) -> None:
    """Add tasks to an empty queue. The caller holds the annotator's lock, and saves it."""
    row = annotator.as_model() if annotator.extensions else None
    if row:
        for extension in annotator.extensions:
            if tasks := extension.entry_tasks(row):
                _enqueue(annotator, tasks)
                return
        annotator.lock()  # They may just have failed the entry test.
    room = room_left(annotator)
    if annotator.dismissed or room == 0:
        annotator.counters.begun_block = annotator.counters.begun_run = None
        return
    most = None if room is None else max(1, int(room * (1 - control_share(annotator.campaign))))
    allotted = allot(annotator, most)
    in_documents = annotator.campaign.protocol.shows_documents
    tasks = planned_part(annotator, allotted) if in_documents else list(map(_planned, allotted))
    if row:
        for extension in annotator.extensions:
            tasks = extension.mix(row, tasks, _rng)
    _enqueue(annotator, tasks[:room])


def room_left(annotator: LoadedAnnotator) -> int | None:
    """How many more tasks the cap allows beyond the queue, if there is a cap."""
    cap = annotator.campaign.spec.max_tasks
    return None if cap is None else max(0, cap - annotator.counters.done - annotator.counters.held)


def others_hold_work(annotator: LoadedAnnotator) -> bool:
    """Whether a slot that this person could fill may yet come to them."""
    if annotator.reason_to_wait:
        return True
    if annotator.campaign.protocol.shows_documents:
        one_each = Pool.objects.filter(campaign=annotator.campaign, one_version_each=True).exists()
        return holds_work_for(replace(seeker_of(annotator), unseen_only=one_each))
    holders = Annotator.objects.filter(campaign=annotator.campaign, lease_until__isnull=False)
    held = Task.objects.filter(annotator__in=holders, state=Task.State.HELD, kind=Kind.REAL)
    mine = Task.objects.filter(annotator=annotator.id, conflict__isnull=False)
    for_me = F("unit__reserved").bitand(reservation_for(annotator.campaign.spec, annotator.name))
    theirs = Slot.objects.alias(for_me=for_me).filter(
        Q(unit__reserved=0) | Q(for_me__gt=0),
        task__in=held.exclude(conflict__in=mine.values("conflict")),
    )
    if Pool.objects.filter(campaign=annotator.campaign, one_version_each=True).exists():
        theirs = theirs.exclude(block__in=mine.values("unit__block"))
    return theirs.exists()


def work_can_reach_a_newcomer(campaign: Campaign) -> bool:
    stranger = WorkSeeker(campaign)
    return campaign.state == Campaign.State.OPEN and (
        bool(open_blocks(stranger, 0, BegunByOthers()))
        or can_pass_work(stranger)
        or any(extension.more_work_may_come(campaign) for extension in extensions_of(campaign))
        or second_stage_is_coming(campaign)
    )


def _planned(slot: OpenSlot) -> PlannedTask:
    outputs = json.loads(slot.outputs)
    _rng.shuffle(outputs)
    return PlannedTask(Kind.REAL, slot.unit_id, outputs, slot_id=slot.id, conflict=slot.conflict)


def _enqueue(annotator: LoadedAnnotator, tasks: list[PlannedTask]) -> None:
    if not tasks:
        return
    counters = annotator.counters
    rows = [
        {
            "public_id": new_task_id(),
            "annotator_id": annotator.id,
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
    slots.fill(annotator.campaign, claims)
    counters.held += len(tasks)
    counters.next_place += len(tasks)
    counters.real_tasks += len(claims)
    counters.leases += 1
    counters.shown_at = time.time()
    annotator.renew_lease()
