"""Storing all the answers on a document's screen, or none of them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.http import Http404
from django.utils.translation import gettext as _

from annotations.collection import answers
from annotations.collection.answers import Conflict, Submission
from annotations.collection.loaded_annotator import LoadedAnnotator
from annotations.collection.models import Task
from annotations.collection.tasks import load_tasks
from annotations.database import marks, write_together
from evalhub.protocols import InvalidAnswer


class EditedElsewhere(Conflict):
    """Another device has a later edit of one of these segments."""


class InvalidSegments(InvalidAnswer):
    """Its `errors` are those of `InvalidAnswer`, by the id of each refused segment."""


@dataclass
class SentSegment:
    submission: Submission
    edited_at: float | None
    """Of the latest edit that the sender knows; None overrules any draft."""


def submit_document(
    annotator: LoadedAnnotator, sent: Mapping[str, SentSegment]
) -> dict[str, Any] | None:
    """Returns any feedback. A segment that was skipped or taken back is left out."""
    ids = list(sent)
    condition = f"t.state <> 'skipped' AND t.public_id IN ({marks(ids)}) ORDER BY t.place"
    tasks = load_tasks(annotator.id, condition, *ids)
    if not tasks:
        raise Http404(_("You have no task with this id."))
    checked: dict[str, dict[str, Any]] = {}
    errors: dict[str, Any] = {}
    for task in tasks:
        try:
            checked[task.public_id] = answers.check(
                annotator, task, sent[task.public_id].submission
            )
        except InvalidAnswer as refusal:
            errors[task.public_id] = refusal.errors
    if errors:
        raise InvalidSegments(errors)

    def store() -> None:
        annotator.lock()
        drafts = Task.objects.filter(pk__in=[task.id for task in tasks], state=Task.State.HELD)
        for public_id, edited_at in drafts.values_list("public_id", "draft_edited_at"):
            known = sent[public_id].edited_at
            if edited_at is not None and known is not None and edited_at > known:
                raise EditedElsewhere(_("A later edit of this answer is stored already."))
        for task in tasks:
            answers.store(annotator, task, checked[task.public_id], sent[task.public_id].submission)

    write_together(store)
    return answers.feedback_on(annotator, tasks[-1], checked[tasks[-1].public_id])
