"""What an annotator is to do next."""

import json
import time
from copy import deepcopy
from typing import Any, NamedTuple

from django.urls import reverse
from django.utils.translation import gettext as _

from annotations.campaigns.models import Campaign
from annotations.collection import lease, stages
from annotations.collection.answers import statements_in_use, with_transcript
from annotations.collection.documents.leasing import assigned_work_left
from annotations.collection.documents.presenting import (
    document_of,
    on_screen,
    screen_id,
    skipped_control_texts,
)
from annotations.collection.extensions import EXTENSIONS, control_share
from annotations.collection.models import Annotator, Judgment
from annotations.collection.seats import Seat
from annotations.collection.tasks import KINDS_WITH_FEEDBACK, LoadedTask, load_tasks
from annotations.database import marks, select, writing
from evalhub.core.items import Media, Screen

State = Campaign.State
RECENT_TASKS = 10


class Queued(NamedTuple):
    id: int
    public_id: str
    unwanted: bool | None
    draft: str | None
    draft_edited_at: float | None
    version_served: int


def next_work(seat: Seat) -> dict[str, Any]:
    """The reply of both work routes: the task that this person holds, or the next one."""
    campaign = seat.campaign
    if seat.dismissed:
        return _without_task(seat, "stopped", _("There are no more tasks for you in this study."))
    if campaign.state == State.CLOSED:
        return _without_task(seat, "stopped", _("This study has closed."))
    if campaign.state not in (State.OPEN, State.CLOSING):
        return _without_task(seat, "waiting", _("This study is paused. Please come back later."))
    first = None if seat.lapsed or not seat.counters.held else _first_in_queue(seat)
    if first is None or first.unwanted:
        if not seat.counters.held and (path := _detour(seat)):
            return {**_reply(seat, "waiting", None), "redirect": path}
        first = _refill(seat)
    if first and campaign.protocol.shows_documents:
        return _with_document(seat, first)
    if first:
        return _reply(seat, "working", _serve(seat, first))
    if seat.dismissed:
        return next_work(seat)
    if _may_get_more(seat):
        reason = seat.reason_to_wait or _("Others are working on the remaining tasks.")
        return _without_task(seat, "waiting", reason)
    return _without_task(seat, "done", "")


def _with_document(seat: Seat, first: Queued) -> dict[str, Any]:
    """`task` is the document's first open segment, so that a program can answer one at a time."""
    shown = on_screen(seat.id)
    if any(task.unwanted for task in shown):
        with writing():
            seat.lock()
            lease.discard(seat, [task.id for task in on_screen(seat.id) if task.unwanted])
            seat.save()
        return next_work(seat)
    ids = [task.id for task in shown]
    loaded = load_tasks(seat.id, f"t.id IN ({marks(ids)}) ORDER BY t.place", *ids) if ids else []
    if not shown or len(loaded) < len(shown):
        seat.lock()  # Another request of theirs has changed the queue.
        return next_work(seat)
    _note_version_served(seat, first)
    tasks = [
        (one.at, present(seat, task) | {"draft": one.draft, "draft_edited_at": one.draft_edited_at})
        for one, task in zip(shown, loaded, strict=True)
    ]
    name = screen_id(shown[0])
    altered = skipped_control_texts(seat.id, name) if seat.counters.skipped else {}
    document = document_of(seat.campaign, name, tasks, altered)
    return _reply(seat, "working", tasks[0][1]) | {"document": document}


def _note_version_served(seat: Seat, queued: Queued) -> None:
    version = seat.campaign.instructions_version
    if queued.version_served < version:
        with writing():
            behind = Annotator.objects.filter(pk=seat.id, instructions_version__lt=version)
            behind.update(instructions_version=version)


def _serve(seat: Seat, queued: Queued) -> dict[str, Any]:
    _note_version_served(seat, queued)
    return present(seat, seat.task(queued.public_id)) | {
        "draft": queued.draft and json.loads(queued.draft),
        "draft_edited_at": queued.draft_edited_at,
    }


def recent_work(seat: Seat) -> list[dict[str, Any]]:
    """The last answers that may be corrected, oldest first."""
    tasks = load_tasks(
        seat.id,
        f"t.state = 'answered' AND t.kind NOT IN ({marks(KINDS_WITH_FEEDBACK)}) "
        f"ORDER BY t.place DESC LIMIT {RECENT_TASKS}",
        *KINDS_WITH_FEEDBACK,
    )
    judgments = Judgment.objects.filter(task__in=[task.id for task in tasks]).order_by("revision")
    latest = {
        one.task_id: {"revision": one.revision, "answers": one.answers, "seconds": one.seconds}
        for one in judgments
    }
    return [{**_answered(seat, task), **latest[task.id]} for task in reversed(tasks)]


def _answered(seat: Seat, task: LoadedTask) -> dict[str, Any]:
    shown = present(seat, with_transcript(seat, task))
    if stages.is_first_stage(seat.campaign, task) and stages.second_stage_has_begun(seat.id, task):
        shown["final"] = statements_in_use()
    return shown


def present(seat: Seat, task: LoadedTask) -> dict[str, Any]:
    screen = deepcopy(task.screen) if media_of(task.screen) else task.screen
    for number, media in enumerate(media_of(screen)):
        # Named by task, so that a name shows neither a system nor that two screens share a file.
        route = [seat.campaign.slug, task.public_id, number]
        media["location"] = reverse("collection:media", args=route)
    shown = {
        "id": task.public_id,
        "instructions_version": seat.campaign.instructions_version,
        **seat.campaign.protocol.present(screen),
    }
    if task.kind in KINDS_WITH_FEEDBACK:
        shown["practice"] = task.kind
    return shown


def media_of(screen: Screen) -> list[Media]:
    return [*screen.media, *(media for output in screen.outputs for media in output.media)]


def _first_in_queue(seat: Seat) -> Queued | None:
    rows = select(
        "SELECT t.id, t.public_id, "
        "(u.withdrawn OR t.surplus) AND (t.layout IS NULL OR t.draft IS NULL), "
        "t.draft, t.draft_edited_at, a.instructions_version FROM collection_task t "
        "JOIN collection_annotator a ON a.id = t.annotator_id "
        "LEFT JOIN collection_unit u ON u.id = t.unit_id "
        "WHERE t.annotator_id = %s AND t.state = 'held' ORDER BY t.place LIMIT 1",
        seat.id,
    )
    return Queued(*rows[0]) if rows else None


def _detour(seat: Seat) -> str:
    annotator = seat.annotator() if seat.extensions else None
    paths = (extension.detour(annotator) for extension in seat.extensions if annotator)
    return next(filter(None, paths), "")


def _refill(seat: Seat) -> Queued | None:
    with writing():
        seat.lock()
        if seat.dismissed:
            return None
        if seat.lapsed:
            lease.resume(seat)
        while seat.counters.held and (task := _first_in_queue(seat)) and task.unwanted:
            lease.discard(seat, [task.id])
            seat.counters.shown_at = time.time()
        if not seat.counters.held and seat.campaign.state == State.OPEN:
            seat.save()
            lease.lease(seat)
        seat.save()
        seat.reread_pool()
        return _first_in_queue(seat)


def _may_get_more(seat: Seat) -> bool:
    campaign = seat.campaign
    if campaign.state != State.OPEN or lease.room_left(seat) == 0:
        return False
    return (
        any(extension.more_work_may_come(campaign) for extension in seat.extensions)
        or lease.others_hold_work(seat)
        or stages.second_stage_is_coming(campaign)
    )


def _without_task(seat: Seat, state: str, message: str) -> dict[str, Any]:
    reply = {**_reply(seat, state, None), "message": message}
    annotator = seat.annotator()
    ending: dict[str, str] = {}
    for extension in EXTENSIONS:
        ending |= extension.ending(annotator, state)
    return {**reply, "ending": ending} if ending else reply


def _reply(seat: Seat, state: str, task: dict[str, Any] | None) -> dict[str, Any]:
    counters = seat.counters
    remaining = counters.held + _still_to_lease(seat) if task else 0
    pace = counters.seconds / counters.done if counters.done >= 3 else None
    seconds_left = None if pace is None else round(pace * remaining)
    progress = {"done": counters.done, "remaining": remaining, "seconds_left": seconds_left}
    return {"state": state, "progress": progress, "task": task}


def _still_to_lease(seat: Seat) -> int:
    """An upper bound, since others may get there first."""
    if seat.campaign.state != State.OPEN:
        return 0
    real = max(0, min(seat.pool.open_slots, seat.pool.most_tasks - seat.counters.real_tasks))
    if seat.campaign.protocol.shows_documents and (left := assigned_work_left(seat.id)) is not None:
        real = left
    tasks = round(real / (1 - control_share(seat.campaign)))
    room = lease.room_left(seat)
    return tasks if room is None else min(tasks, room)
