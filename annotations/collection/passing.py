"""Passing untouched work from someone who holds it to someone who has none.

The caller holds the seeker's lock and the pool's. A holder's row comes after those, against the
usual order, so it is never waited for: whoever has it locked is at work anyway.
"""

import time
from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

from django.conf import settings
from django.db import connection
from django.db.models import F

from annotations.collection import slots
from annotations.collection.models import Annotator, Task
from annotations.collection.searching import WorkSeeker
from annotations.database import for_update, select
from evalhub.core.kinds import Kind

IDLE_SECONDS = 300
LONG_QUEUE = 16
FEW_ANSWERS = 2
_HOLDERS_SEEN, _HOLDERS_TRIED = 5000, 4
# More than a lease of short items can hold, so every item begun in it is among these.
_LATEST_ANSWERS = 48

_TOUCHED = "(t.draft IS NOT NULL OR EXISTS (SELECT 1 FROM collection_chat WHERE task_id = t.id))"
_HELD = "t.annotator_id = a.id AND t.state = 'held'"
_HAS_ANSWERED = """EXISTS (
    SELECT 1 FROM collection_task t
    WHERE t.annotator_id = a.id AND t.state = 'answered' AND t.conflict IS NOT NULL)"""


class Source(Enum):
    IDLE = auto()
    """All that is untouched, from someone who has been silent for a while."""
    ITEMS = auto()
    """An item that someone at work has not begun."""
    VISITORS = auto()
    """The first lease of someone who has neither answered nor typed."""
    BEGUN = auto()
    """The far half of what someone has begun: if they have hardly answered, or if it is long and
    the seeker has had less."""


class HeldTask(NamedTuple):
    id: int
    unit_id: int | None
    block: int | None
    run: int | None
    is_real: bool
    touched: bool
    suits_taker: bool | None


def pass_work(seeker: WorkSeeker, source: Source) -> bool:
    """Open some of one holder's slots that this person may fill, if there are any."""
    for holder in _holders(seeker, source):
        if _try_lock(holder) and _holders(seeker, source, only=holder):
            queue = _queue(seeker, holder)
            if spare := _spare(source, holder, queue):
                _release(seeker, holder, queue, spare)
                return True
    return False


def can_pass_work(seeker: WorkSeeker) -> bool:
    return any(
        _spare(source, holder, _queue(seeker, holder))
        for source in Source
        for holder in _holders(seeker, source)
    )


def holds_work_for(seeker: WorkSeeker) -> bool:
    """Whether anyone else holds a slot that this person could fill."""
    sql = f"""
        SELECT 1 FROM collection_annotator a JOIN collection_task t ON {_HELD}
        WHERE a.campaign_id = %s AND a.lease_until IS NOT NULL AND {_suits(seeker)} LIMIT 1"""
    return bool(select(sql, seeker.campaign.pk))


def _holders(seeker: WorkSeeker, source: Source, only: int | None = None) -> list[int]:
    silent_since = time.time() - IDLE_SECONDS + settings.EVALHUB_LEASE_SECONDS
    untouched = f"NOT EXISTS (SELECT 1 FROM collection_task t WHERE {_HELD} AND {_TOUCHED})"
    is_long = f"a.held > {max(LONG_QUEUE, seeker.real_tasks):d}"
    hardly_begun = f"a.real_tasks <= a.held + {FEW_ANSWERS} AND {untouched}"
    of_row, of_tasks, order = {
        Source.IDLE: (f"lease_until < {silent_since:f}", "TRUE", "lease_until"),
        Source.ITEMS: ("held > 1 AND done > 0", _HAS_ANSWERED, "held DESC"),
        Source.VISITORS: ("TRUE", f"NOT {_HAS_ANSWERED} AND {untouched}", "lease_until"),
        Source.BEGUN: ("held > 1", f"({is_long} OR {hardly_begun})", "held DESC"),
    }[source]
    if seeker.campaign.protocol.shows_documents:
        # A document's screen passes on whole and untouched, or not at all.
        if source not in (Source.IDLE, Source.VISITORS):
            return []
        of_tasks = f"{of_tasks} AND {untouched}"
    # The inner LIMIT and the scalar subqueries make either planner, whatever its statistics say,
    # look at one holder's tasks after another and stop once it has enough.
    rows = select(
        f"""
        SELECT a.id FROM (
            SELECT id, held, real_tasks FROM collection_annotator
            WHERE campaign_id = %s AND lease_until IS NOT NULL AND id <> %s AND {of_row}
                {"" if only is None else f"AND id = {only:d}"}
            ORDER BY {order} LIMIT {_HOLDERS_SEEN}) a
        WHERE (SELECT {of_tasks} AND EXISTS (
            SELECT 1 FROM collection_task t WHERE {_HELD} AND NOT {_TOUCHED} AND {_suits(seeker)}))
        LIMIT {_HOLDERS_TRIED}""",
        seeker.campaign.pk,
        seeker.id,
    )
    return [holder for (holder,) in rows]


def _suits(seeker: WorkSeeker) -> str:
    """An SQL condition on a task `t`: the seeker could fill its slot."""
    seeker = replace(seeker, counts_held_slots=True)
    return f"""(
        SELECT {seeker.may_enter}
            AND (SELECT {seeker.may_judge} FROM collection_unit u WHERE u.id = s.unit_id)
        FROM collection_slot s WHERE s.task_id = t.id)"""


def _try_lock(holder: int) -> bool:
    skip = " SKIP LOCKED" if connection.features.has_select_for_update_skip_locked else ""
    sql = f"SELECT id FROM collection_annotator WHERE id = %s{for_update()}{skip}"
    return bool(select(sql, holder))


def _queue(seeker: WorkSeeker, holder: int) -> list[HeldTask]:
    rows = select(
        f"""
        SELECT t.id, t.unit_id, own.block, own.run, t.kind = %s, {_TOUCHED}, {_suits(seeker)}
        FROM collection_task t LEFT JOIN collection_unit own ON own.id = t.unit_id
        WHERE t.annotator_id = %s AND t.state = 'held' ORDER BY t.place""",
        Kind.REAL.value,
        holder,
    )
    return [HeldTask(*row) for row in rows]


def _spare(source: Source, holder: int, queue: list[HeldTask]) -> list[HeldTask]:
    untouched = [task for task in queue if task.is_real and not task.touched]
    if source in (Source.IDLE, Source.VISITORS):
        return untouched
    offered = [task for task in untouched if task.suits_taker and task is not queue[0]]
    if source == Source.BEGUN:
        far = offered[len(offered) // 2 :]
        near = {(task.block, task.run) for task in [queue[0], *offered[: len(offered) // 2]]}
        return [task for task in far if (task.block, task.run) not in near] or far
    begun = {task.block for task in queue if task.touched or task is queue[0]}
    if any(task.block not in begun for task in offered):
        answered = Task.objects.filter(annotator=holder, state=Task.State.ANSWERED)
        begun |= set(
            answered.order_by("-place").values_list("unit__block", flat=True)[:_LATEST_ANSWERS]
        )
    last = next((task for task in reversed(offered) if task.block not in begun), None)
    return [task for task in untouched if last and task.block == last.block]


def _release(seeker: WorkSeeker, holder: int, queue: list[HeldTask], spare: list[HeldTask]) -> None:
    row = Annotator.objects.filter(pk=holder)
    slots.free(seeker.campaign, Task.objects.filter(pk__in=[task.id for task in spare]))
    if len(spare) == sum(task.is_real for task in queue):
        # Their lease lapses early. If they come back, they get what is still free.
        row.update(lease_until=None)
        return
    # A control that shows one of these units again would lack its first look.
    units = {task.unit_id for task in spare}
    gone = [task for task in queue[1:] if task.unit_id in units]
    Task.objects.filter(pk__in=[task.id for task in gone]).delete()
    real = sum(task.is_real for task in gone)
    row.update(held=F("held") - len(gone), real_tasks=F("real_tasks") - real)
