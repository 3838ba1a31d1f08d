"""A shared task's background work. Every change touches the campaign, which is all it takes."""

from datetime import timedelta

from django.db.models import F
from django.utils import timezone

from annotations.campaigns.models import Campaign
from annotations.database import writing
from annotations.jobs.models import Job
from annotations.jobs.registry import job, periodic
from annotations.jobs.services import enqueue, latest_job
from annotations.submissions.entering import enter_runs
from annotations.submissions.models import SharedTask
from annotations.submissions.scoring import Scorer, are_current
from annotations.submissions.selectors import is_running
from evalhub.core.progress import Progress

_REST_AFTER_FAILURE = timedelta(minutes=1)


def last_job(task_id: int) -> Job | None:
    return latest_job(f"submissions:{task_id}")


@periodic(every_seconds=0.5)
def request_work() -> None:
    tasks = SharedTask.objects.exclude(campaign__state=Campaign.State.IMPORTING)
    changed = tasks.exclude(looked_at=F("campaign__version"))
    for task_id, version in changed.values_list("pk", "campaign__version"):
        last = last_job(task_id)
        has_failed = last and last.error and last.arguments["version"] == version
        if not (last and has_failed and timezone.now() - last.heard_at < _REST_AFTER_FAILURE):
            arguments = {"task_id": task_id, "version": version}
            enqueue("submissions.advance", arguments, key=f"submissions:{task_id}")


@job("submissions.advance")
def advance(progress: Progress, task_id: int, version: str) -> None:
    """`version` was read before the task is, so that no change can go unseen."""
    task = SharedTask.objects.select_related("campaign").filter(pk=task_id).first()
    if task and is_running(task.campaign):
        if not are_current(task):
            Scorer(task, progress).bring_up_to_date()
        enter_runs(task, progress)
    with writing():
        SharedTask.objects.filter(pk=task_id).update(looked_at=version)
