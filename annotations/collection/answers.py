"""Storing what an annotator sends: an answer, a draft or a flag."""

import json
import time
from dataclasses import dataclass, replace
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from annotations.campaigns.models import Campaign
from annotations.collection import lease, slots, stages
from annotations.collection.extensions import EXTENSIONS
from annotations.collection.models import Chat, Flag, Judgment, Task, Unit
from annotations.collection.seats import Seat
from annotations.collection.tasks import KINDS_WITH_FEEDBACK, LoadedTask
from annotations.database import execute, select, stamp, write_together, writing
from evalhub.core.kinds import Kind
from evalhub.errors import InputError

# Without the browser's own measure, a longer gap between answers is taken for a break.
LONGEST_TASK_SECONDS = 600


class Conflict(Exception):
    """The request contradicts what is stored."""


class AnsweredElsewhere(Conflict):
    """Another device has stored other answers under this revision."""


@dataclass
class Submission:
    answers: Any
    revision: int = 0
    seconds: float | None = None
    pasted: bool = False
    instructions_version: int | None = None
    """The one that was shown; by default, the one that came with their last task."""


def submit(seat: Seat, public_id: str, submission: Submission) -> dict[str, Any] | None:
    """Store an answer, and return the feedback on it, if it gets any."""
    task = seat.task(public_id)
    answers = check(seat, task, submission)
    write_together(lambda: store(seat, task, answers, submission))
    return feedback_on(seat, task, answers)


def check(seat: Seat, task: LoadedTask, submission: Submission) -> dict[str, Any]:
    """The answers as they are to be stored."""
    protocol = seat.campaign.protocol
    if (submission.instructions_version or 1) > seat.campaign.instructions_version:
        raise InputError(_("Send the `instructions_version` that came with the task."))
    return protocol.validate(with_transcript(seat, task).screen, submission.answers)


def feedback_on(seat: Seat, task: LoadedTask, answers: dict[str, Any]) -> dict[str, Any] | None:
    if task.kind not in KINDS_WITH_FEEDBACK:
        return None
    given = (extension.feedback(seat.annotator(), task, answers) for extension in seat.extensions)
    return next(filter(None, given), None)


def with_transcript(seat: Seat, task: LoadedTask) -> LoadedTask:
    if not seat.campaign.protocol.chat:
        return task
    turns = Chat.objects.filter(task=task.id).values_list("turns", flat=True).first() or []
    return replace(task, screen=replace(task.screen, context=turns))


def store(seat: Seat, task: LoadedTask, answers: dict[str, Any], submission: Submission) -> None:
    """Within a transaction."""
    seat.lock()
    is_late = seat.lapsed_for_good
    if seat.lapsed and not seat.dismissed:
        lease.resume(seat)
        seat.save()
    rows = select(
        "SELECT t.state, t.revision, s.id, a.instructions_version FROM collection_task t "
        "JOIN collection_annotator a ON a.id = t.annotator_id "
        "LEFT JOIN collection_slot s ON s.task_id = t.id WHERE t.id = %s",
        task.id,
    )
    if not rows or rows[0][0] == Task.State.SKIPPED:
        raise Conflict(_("This task is no longer yours to answer."))
    state, latest, slot_id, version_served = rows[0]
    counters, now = seat.counters, time.time()
    surplus, seconds = None, submission.seconds
    if state == Task.State.HELD:
        if task.kind == Kind.REAL and slot_id is None and task.unit_id and not seat.excluded:
            slots.lock_pool(seat.campaign)
            withdrawn = Unit.objects.filter(pk=task.unit_id, withdrawn=True).exists()
            surplus = not (withdrawn or slots.retake(seat.campaign, task.id, task.unit_id))
        if seconds is None:
            seconds = min(max(0.0, now - counters.shown_at), LONGEST_TASK_SECONDS)
        counters.held -= 1
        counters.done += 1
        counters.seconds += seconds
    elif _is_stored(task, answers, submission.revision, latest):
        return
    else:
        _check_correction(seat, task)
        before = Judgment.objects.get(task=task.id, revision=latest).seconds
        seconds = before if seconds is None else seconds
        counters.seconds += seconds - before
    if stages.is_first_stage(seat.campaign, task):
        is_in_time = stages.pass_on(seat.campaign, seat.id, task, answers)
        if not is_in_time and state == Task.State.ANSWERED:
            raise Conflict(statements_in_use())
    execute(
        "INSERT INTO collection_judgment (task_id, revision, answers, seconds, pasted, "
        "instructions_version, time) VALUES (%s, %s, %s, %s, %s, %s, %s)",
        task.id,
        submission.revision,
        json.dumps(answers),
        seconds,
        submission.pasted,
        submission.instructions_version or version_served,
        stamp(timezone.now()),
    )
    # A task gets another public id when what it asks has changed.
    if not execute(
        "UPDATE collection_task SET state = 'answered', revision = %s, draft = NULL, "
        "surplus = COALESCE(%s, surplus) WHERE id = %s AND public_id = %s",
        submission.revision,
        surplus,
        task.id,
        task.public_id,
    ):
        raise Conflict(_("This task changed while you worked on it. Please answer it again."))
    counters.submits += 1
    counters.shown_at = now
    if not seat.dismissed:
        seat.renew_lease()
    seat.save()
    if is_late:
        _note_late_return(seat)


def _note_late_return(seat: Seat) -> None:
    """Once their queue is empty, nothing else shows that they were gone at the close."""
    for extension in EXTENSIONS:
        extension.came_back_late(seat.annotator())


def _is_stored(task: LoadedTask, answers: dict[str, Any], revision: int, latest: int) -> bool:
    if revision > latest:
        return False
    stored = Judgment.objects.filter(task=task.id, revision=revision).first()
    if stored is None or stored.answers != answers:
        raise AnsweredElsewhere(
            _("This task has other answers. To correct them, send revision %(revision)s.")
            % {"revision": latest + 1}
        )
    return True


def _check_correction(seat: Seat, task: LoadedTask) -> None:
    if task.kind in KINDS_WITH_FEEDBACK:
        raise Conflict(_("Practice and test answers cannot be changed."))
    if seat.campaign.state == Campaign.State.CLOSED:
        raise Conflict(_("This study has closed, so its answers can no longer be changed."))


def statements_in_use() -> str:
    return _(
        "Summaries are being checked against these statements, so they can no longer change. "
        "If one is wrong, report a problem."
    )


def keep_lease(seat: Seat) -> None:
    """Note that someone is at work on their task. The caller holds the seat's lock."""
    if seat.lapsed and not seat.dismissed:
        lease.resume(seat)
    if not seat.dismissed:
        seat.renew_lease()
    seat.save()


def flag(seat: Seat, public_id: str, comment: str) -> None:
    """Record that an item is broken. If it is unanswered, it goes to someone else."""
    task = seat.task(public_id)
    if task.kind in KINDS_WITH_FEEDBACK:
        raise InputError(
            _("Practice and test items cannot be skipped. Please give your best answer.")
        )
    with writing():
        seat.lock()
        held = Task.objects.filter(pk=task.id, state=Task.State.HELD)
        if held.exists():
            _skip(seat, task)
        report, _is_new = Flag.objects.get_or_create(task_id=task.id, defaults={"comment": comment})
        # A second report adds to the first, and one that is sent again adds nothing.
        if not f"\n{report.comment}".endswith(f"\n{comment}"):
            report.comment = f"{report.comment}\n{comment}".strip()
            report.time = timezone.now()
            report.save(update_fields=["comment", "time"])


def _skip(seat: Seat, task: LoadedTask) -> None:
    counters, is_late = seat.counters, seat.lapsed_for_good
    # A bot that does not answer is not the annotator's fault.
    if not Chat.objects.filter(task=task.id, failed=True).exists():
        if counters.skipped >= 3 + counters.done // 20:
            raise InputError(
                _(
                    "You have skipped several items already. Please answer this one as well as "
                    "you can; you can then go back and flag it."
                )
            )
        counters.skipped += 1
    slots.lock_pool(seat.campaign)
    this_task = Task.objects.filter(pk=task.id)
    this_task.update(state=Task.State.SKIPPED, draft=None)
    slots.free(seat.campaign, this_task)
    counters.held -= 1
    counters.shown_at = time.time()
    keep_lease(seat)
    if is_late:
        _note_late_return(seat)
