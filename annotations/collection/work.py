"""What an annotator is to do next."""

import json
import time
from copy import deepcopy
from typing import Any, NamedTuple

from django.urls import reverse
from django.utils.translation import gettext as _

from annotations.campaigns.models import Campaign
from annotations.collection import lease, resuming, stages
from annotations.collection.answers import statements_in_use, with_transcript
from annotations.collection.documents.leasing import assigned_work_left
from annotations.collection.documents.presenting import (
    document_of,
    on_screen,
    screen_id,
    skipped_control_texts,
)
from annotations.collection.extensions import EXTENSIONS, control_share
from annotations.collection.loaded_annotator import LoadedAnnotator
from annotations.collection.models import Annotator, Judgment
from annotations.collection.tasks import KINDS_WITH_FEEDBACK, LoadedTask, load_tasks
from annotations.database import marks, select, writing
from evalhub.core.items import Media, Screen

State = Campaign.State
RECENT_TASKS = 10


class QueuedTask(NamedTuple):
    id: int
    public_id: str
    unwanted: bool | None
    draft: str | None
    draft_edited_at: float | None
    version_served: int


def next_work(annotator: LoadedAnnotator) -> dict[str, Any]:
    """The reply of both work routes: the task that this person holds, or the next one."""
    campaign = annotator.campaign
    if annotator.dismissed:
        return _without_task(
            annotator, "stopped", _("There are no more tasks for you in this study.")
        )
    if campaign.state == State.CLOSED:
        return _without_task(annotator, "stopped", _("This study has closed."))
    if campaign.state not in (State.OPEN, State.CLOSING):
        return _without_task(
            annotator, "waiting", _("This study is paused. Please come back later.")
        )
    first = None if annotator.lapsed or not annotator.counters.held else _first_in_queue(annotator)
    if first is None or first.unwanted:
        if not annotator.counters.held and (path := _required_page(annotator)):
            return {**_reply(annotator, "waiting", None), "redirect": path}
        first = _refill(annotator)
    if first and campaign.protocol.shows_documents:
        return _with_document(annotator, first)
    if first:
        return _reply(annotator, "working", _serve(annotator, first))
    if annotator.dismissed:
        return next_work(annotator)
    if _may_get_more(annotator):
        reason = annotator.reason_to_wait or _("Others are working on the remaining tasks.")
        return _without_task(annotator, "waiting", reason)
    return _without_task(annotator, "done", "")


def _with_document(annotator: LoadedAnnotator, first: QueuedTask) -> dict[str, Any]:
    """`task` is the document's first open segment, so that a program can answer one at a time."""
    shown = on_screen(annotator.id)
    if any(task.unwanted for task in shown):
        with writing():
            annotator.lock()
            resuming.discard(
                annotator, [task.id for task in on_screen(annotator.id) if task.unwanted]
            )
            annotator.save()
        return next_work(annotator)
    ids = [task.id for task in shown]
    loaded = (
        load_tasks(annotator.id, f"t.id IN ({marks(ids)}) ORDER BY t.place", *ids) if ids else []
    )
    if not shown or len(loaded) < len(shown):
        annotator.lock()  # Another request of theirs has changed the queue.
        return next_work(annotator)
    _note_version_served(annotator, first)
    tasks = [
        (
            one.at,
            present(annotator, task) | {"draft": one.draft, "draft_edited_at": one.draft_edited_at},
        )
        for one, task in zip(shown, loaded, strict=True)
    ]
    name = screen_id(shown[0])
    altered = skipped_control_texts(annotator.id, name) if annotator.counters.skipped else {}
    document = document_of(annotator.campaign, name, tasks, altered)
    return _reply(annotator, "working", tasks[0][1]) | {"document": document}


def _note_version_served(annotator: LoadedAnnotator, queued: QueuedTask) -> None:
    version = annotator.campaign.instructions_version
    if queued.version_served < version:
        with writing():
            behind = Annotator.objects.filter(pk=annotator.id, instructions_version__lt=version)
            behind.update(instructions_version=version)


def _serve(annotator: LoadedAnnotator, queued: QueuedTask) -> dict[str, Any]:
    _note_version_served(annotator, queued)
    return present(annotator, annotator.task(queued.public_id)) | {
        "draft": queued.draft and json.loads(queued.draft),
        "draft_edited_at": queued.draft_edited_at,
    }


def recent_work(annotator: LoadedAnnotator) -> list[dict[str, Any]]:
    """The last answers that may be corrected, oldest first."""
    tasks = load_tasks(
        annotator.id,
        f"t.state = 'answered' AND t.kind NOT IN ({marks(KINDS_WITH_FEEDBACK)}) "
        f"ORDER BY t.place DESC LIMIT {RECENT_TASKS}",
        *KINDS_WITH_FEEDBACK,
    )
    judgments = Judgment.objects.filter(task__in=[task.id for task in tasks]).order_by("revision")
    latest = {
        one.task_id: {"revision": one.revision, "answers": one.answers, "seconds": one.seconds}
        for one in judgments
    }
    return [{**_answered(annotator, task), **latest[task.id]} for task in reversed(tasks)]


def _answered(annotator: LoadedAnnotator, task: LoadedTask) -> dict[str, Any]:
    shown = present(annotator, with_transcript(annotator, task))
    if stages.is_first_stage(annotator.campaign, task) and stages.second_stage_has_begun(
        annotator.id, task
    ):
        shown["final"] = statements_in_use()
    return shown


def present(annotator: LoadedAnnotator, task: LoadedTask) -> dict[str, Any]:
    screen = deepcopy(task.screen) if media_of(task.screen) else task.screen
    for number, media in enumerate(media_of(screen)):
        # Named by task, so that a name shows neither a system nor that two screens share a file.
        route = [annotator.campaign.slug, task.public_id, number]
        media["location"] = reverse("collection:media", args=route)
    shown = {
        "id": task.public_id,
        "instructions_version": annotator.campaign.instructions_version,
        **annotator.campaign.protocol.present(screen),
    }
    if task.kind in KINDS_WITH_FEEDBACK:
        shown["practice"] = task.kind
    return shown


def media_of(screen: Screen) -> list[Media]:
    return [*screen.media, *(media for output in screen.outputs for media in output.media)]


def _first_in_queue(annotator: LoadedAnnotator) -> QueuedTask | None:
    rows = select(
        "SELECT t.id, t.public_id, "
        "(u.withdrawn OR t.surplus) AND (t.layout IS NULL OR t.draft IS NULL), "
        "t.draft, t.draft_edited_at, a.instructions_version FROM collection_task t "
        "JOIN collection_annotator a ON a.id = t.annotator_id "
        "LEFT JOIN collection_unit u ON u.id = t.unit_id "
        "WHERE t.annotator_id = %s AND t.state = 'held' ORDER BY t.place LIMIT 1",
        annotator.id,
    )
    return QueuedTask(*rows[0]) if rows else None


def _required_page(annotator: LoadedAnnotator) -> str:
    if not annotator.extensions:
        return ""
    row = annotator.as_model()
    paths = (extension.required_page(row) for extension in annotator.extensions)
    return next(filter(None, paths), "")


def _refill(annotator: LoadedAnnotator) -> QueuedTask | None:
    with writing():
        annotator.lock()
        if annotator.dismissed:
            return None
        if annotator.lapsed:
            resuming.resume(annotator)
        while annotator.counters.held and (task := _first_in_queue(annotator)) and task.unwanted:
            resuming.discard(annotator, [task.id])
            annotator.counters.shown_at = time.time()
        if not annotator.counters.held and annotator.campaign.state == State.OPEN:
            annotator.save()
            lease.lease(annotator)
        annotator.save()
        annotator.reread_pool()
        return _first_in_queue(annotator)


def _may_get_more(annotator: LoadedAnnotator) -> bool:
    campaign = annotator.campaign
    if campaign.state != State.OPEN or lease.room_left(annotator) == 0:
        return False
    return (
        any(extension.more_work_may_come(campaign) for extension in annotator.extensions)
        or lease.others_hold_work(annotator)
        or stages.second_stage_is_coming(campaign)
    )


def _without_task(annotator: LoadedAnnotator, state: str, message: str) -> dict[str, Any]:
    reply = {**_reply(annotator, state, None), "message": message}
    row = annotator.as_model()
    ending: dict[str, str] = {}
    for extension in EXTENSIONS:
        ending |= extension.ending(row, state)
    return {**reply, "ending": ending} if ending else reply


def _reply(annotator: LoadedAnnotator, state: str, task: dict[str, Any] | None) -> dict[str, Any]:
    counters = annotator.counters
    remaining = counters.held + _still_to_lease(annotator) if task else 0
    pace = counters.seconds / counters.done if counters.done >= 3 else None
    seconds_left = None if pace is None else round(pace * remaining)
    progress = {"done": counters.done, "remaining": remaining, "seconds_left": seconds_left}
    return {"state": state, "progress": progress, "task": task}


def _still_to_lease(annotator: LoadedAnnotator) -> int:
    """An upper bound, since others may get there first."""
    if annotator.campaign.state != State.OPEN:
        return 0
    real = max(
        0, min(annotator.pool.open_slots, annotator.pool.most_tasks - annotator.counters.real_tasks)
    )
    if (
        annotator.campaign.protocol.shows_documents
        and (left := assigned_work_left(annotator.id)) is not None
    ):
        real = left
    tasks = round(real / (1 - control_share(annotator.campaign)))
    room = lease.room_left(annotator)
    return tasks if room is None else min(tasks, room)
