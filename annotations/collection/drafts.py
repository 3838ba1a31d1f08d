"""Unfinished answers, which follow a person from device to device."""

import time
from typing import Any, TypedDict

from django.utils.translation import gettext as _

from annotations.collection.answers import Conflict, keep_lease
from annotations.collection.loaded_annotator import LoadedAnnotator
from annotations.collection.models import Task
from annotations.database import writing


class DraftState(TypedDict):
    open: bool
    """Whether the task still waits for its answer."""
    draft: dict[str, Any] | None
    draft_edited_at: float | None


def draft_state(annotator: LoadedAnnotator, public_id: str) -> DraftState:
    held = Task.objects.filter(pk=annotator.task(public_id).id, state=Task.State.HELD)
    stored = held.values_list("draft", "draft_edited_at").first()
    draft, edited_at = stored or (None, None)
    return {"open": stored is not None, "draft": draft, "draft_edited_at": edited_at}


def save_draft(
    annotator: LoadedAnnotator, public_id: str, draft: dict[str, Any], edited_at: float | None
) -> None:
    """The newest edit wins, in whatever order the requests arrive."""
    task = annotator.task(public_id)
    with writing():
        annotator.lock()
        # A device whose clock runs ahead must not outrank the edits still to come.
        now = time.time()
        edited_at = now if edited_at is None else min(edited_at, now)
        held = Task.objects.filter(pk=task.id, state=Task.State.HELD)
        not_newer = held.exclude(draft_edited_at__gt=edited_at)
        if not not_newer.update(draft=draft, draft_edited_at=edited_at) and held.exists():
            raise Conflict(_("A later edit of this answer is stored already."))
        keep_lease(annotator)


def renew_lease(annotator: LoadedAnnotator, public_id: str) -> None:
    """For someone who is still reading. It leaves their draft alone."""
    annotator.task(public_id)
    with writing():
        annotator.lock()
        keep_lease(annotator)
