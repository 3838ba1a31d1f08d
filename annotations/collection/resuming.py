"""Coming back to a queue whose lease has lapsed."""

from django.db.models import QuerySet

from annotations.collection import slots
from annotations.collection.loaded_annotator import LoadedAnnotator
from annotations.collection.models import Task
from evalhub.core.kinds import Kind


def resume(annotator: LoadedAnnotator) -> None:
    """Take back what is still free of a lapsed lease.

    The task on their screen stays even without a slot, so that what they typed is not lost.
    """
    if annotator.lapsed_for_good:
        return
    slots.lock_pool(annotator.campaign)
    queue = Task.objects.filter(annotator=annotator.id, state=Task.State.HELD).order_by("place")
    if annotator.campaign.protocol.shows_documents:
        _resume_document(annotator, queue)
        return
    tasks = list(queue.values_list("pk", "unit", "kind"))
    lost = [
        task_id
        for task_id, unit_id, kind in tasks
        if kind == Kind.REAL
        and not slots.retake(annotator.campaign, task_id, unit_id)
        and task_id != tasks[0][0]
    ]
    discard(annotator, lost)


def _resume_document(annotator: LoadedAnnotator, queue: QuerySet[Task]) -> None:
    """It stays whole on a page that is open. Loaded again, it keeps only what was typed."""
    wanted = queue.filter(kind=Kind.REAL, surplus=False).values_list("pk", "unit")
    lost = [pk for pk, unit_id in wanted if not slots.retake(annotator.campaign, pk, unit_id)]
    Task.objects.filter(pk__in=lost).update(surplus=True)
    annotator.renew_lease()


def discard(annotator: LoadedAnnotator, task_ids: list[int]) -> None:
    """Take unanswered tasks that fill no slot out of the queue."""
    tasks = Task.objects.filter(pk__in=task_ids)
    annotator.counters.held -= len(task_ids)
    annotator.counters.real_tasks -= tasks.filter(kind=Kind.REAL).count()
    tasks.delete()
    annotator.renew_lease()
