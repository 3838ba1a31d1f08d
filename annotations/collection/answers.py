"""Storing what an annotator sends: an answer, a draft or a flag."""

import json
import time
from dataclasses import dataclass, replace
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from annotations.campaigns.models import Campaign
from annotations.collection import resuming, slots, stages
from annotations.collection.extensions import EXTENSIONS
from annotations.collection.loaded_annotator import LoadedAnnotator
from annotations.collection.models import Chat, Flag, Judgment, Task, Unit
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


def submit(
    annotator: LoadedAnnotator, public_id: str, submission: Submission
) -> dict[str, Any] | None:
    """Store an answer, and return the feedback on it, if it gets any."""
    task = annotator.task(public_id)
    answers = check(annotator, task, submission)
    write_together(lambda: store(annotator, task, answers, submission))
    return feedback_on(annotator, task, answers)


def check(annotator: LoadedAnnotator, task: LoadedTask, submission: Submission) -> dict[str, Any]:
    """The answers as they are to be stored."""
    protocol = annotator.campaign.protocol
    if (submission.instructions_version or 1) > annotator.campaign.instructions_version:
        raise InputError(_("Send the `instructions_version` that came with the task."))
    return protocol.validate(with_transcript(annotator, task).screen, submission.answers)


def feedback_on(
    annotator: LoadedAnnotator, task: LoadedTask, answers: dict[str, Any]
) -> dict[str, Any] | None:
    if task.kind not in KINDS_WITH_FEEDBACK:
        return None
    given = (
        extension.feedback(annotator.as_model(), task, answers)
        for extension in annotator.extensions
    )
    return next(filter(None, given), None)


def with_transcript(annotator: LoadedAnnotator, task: LoadedTask) -> LoadedTask:
    if not annotator.campaign.protocol.chat:
        return task
    turns = Chat.objects.filter(task=task.id).values_list("turns", flat=True).first() or []
    return replace(task, screen=replace(task.screen, context=turns))


def store(
    annotator: LoadedAnnotator, task: LoadedTask, answers: dict[str, Any], submission: Submission
) -> None:
    """Within a transaction."""
    annotator.lock()
    is_late = annotator.lapsed_for_good
    if annotator.lapsed and not annotator.dismissed:
        resuming.resume(annotator)
        annotator.save()
    rows = select(
        "SELECT t.state, t.revision, s.id, a.instructions_version FROM collection_task t "
        "JOIN collection_annotator a ON a.id = t.annotator_id "
        "LEFT JOIN collection_slot s ON s.task_id = t.id WHERE t.id = %s",
        task.id,
    )
    if not rows or rows[0][0] == Task.State.SKIPPED:
        raise Conflict(_("This task is no longer yours to answer."))
    state, latest, slot_id, version_served = rows[0]
    counters, now = annotator.counters, time.time()
    surplus, seconds = None, submission.seconds
    if state == Task.State.HELD:
        if task.kind == Kind.REAL and slot_id is None and task.unit_id and not annotator.excluded:
            slots.lock_pool(annotator.campaign)
            withdrawn = Unit.objects.filter(pk=task.unit_id, withdrawn=True).exists()
            surplus = not (withdrawn or slots.retake(annotator.campaign, task.id, task.unit_id))
        if seconds is None:
            seconds = min(max(0.0, now - counters.shown_at), LONGEST_TASK_SECONDS)
        counters.held -= 1
        counters.done += 1
        counters.seconds += seconds
    elif _is_stored(task, answers, submission.revision, latest):
        return
    else:
        _check_correction(annotator, task)
        before = Judgment.objects.get(task=task.id, revision=latest).seconds
        seconds = before if seconds is None else seconds
        counters.seconds += seconds - before
    if stages.is_first_stage(annotator.campaign, task):
        is_in_time = stages.pass_on(annotator.campaign, annotator.id, task, answers)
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
    if not annotator.dismissed:
        annotator.renew_lease()
    annotator.save()
    if is_late:
        _note_late_return(annotator)


def _note_late_return(annotator: LoadedAnnotator) -> None:
    """Once their queue is empty, nothing else shows that they were gone at the close."""
    for extension in EXTENSIONS:
        extension.came_back_late(annotator.as_model())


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


def _check_correction(annotator: LoadedAnnotator, task: LoadedTask) -> None:
    if task.kind in KINDS_WITH_FEEDBACK:
        raise Conflict(_("Practice and test answers cannot be changed."))
    if annotator.campaign.state == Campaign.State.CLOSED:
        raise Conflict(_("This study has closed, so its answers can no longer be changed."))


def statements_in_use() -> str:
    return _(
        "Summaries are being checked against these statements, so they can no longer change. "
        "If one is wrong, report a problem."
    )


def keep_lease(annotator: LoadedAnnotator) -> None:
    """Note that someone is at work on their task. The caller holds the annotator's lock."""
    if annotator.lapsed and not annotator.dismissed:
        resuming.resume(annotator)
    if not annotator.dismissed:
        annotator.renew_lease()
    annotator.save()


def flag(annotator: LoadedAnnotator, public_id: str, comment: str) -> None:
    """Record that an item is broken. If it is unanswered, it goes to someone else."""
    task = annotator.task(public_id)
    if task.kind in KINDS_WITH_FEEDBACK:
        raise InputError(
            _("Practice and test items cannot be skipped. Please give your best answer.")
        )
    with writing():
        annotator.lock()
        held = Task.objects.filter(pk=task.id, state=Task.State.HELD)
        if held.exists():
            _skip(annotator, task)
        report, _is_new = Flag.objects.get_or_create(task_id=task.id, defaults={"comment": comment})
        # A second report adds to the first, and one that is sent again adds nothing.
        if not f"\n{report.comment}".endswith(f"\n{comment}"):
            report.comment = f"{report.comment}\n{comment}".strip()
            report.time = timezone.now()
            report.save(update_fields=["comment", "time"])


def _skip(annotator: LoadedAnnotator, task: LoadedTask) -> None:
    counters, is_late = annotator.counters, annotator.lapsed_for_good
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
    slots.lock_pool(annotator.campaign)
    this_task = Task.objects.filter(pk=task.id)
    this_task.update(state=Task.State.SKIPPED, draft=None)
    slots.free(annotator.campaign, this_task)
    counters.held -= 1
    counters.shown_at = time.time()
    keep_lease(annotator)
    if is_late:
        _note_late_return(annotator)
