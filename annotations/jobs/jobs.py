"""Chores that keep jobs from getting lost."""

import sqlite3
from contextlib import closing
from datetime import timedelta

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _

from annotations.jobs.models import Job
from annotations.jobs.registry import periodic
from annotations.jobs.services import UNFINISHED, send

MOST_ATTEMPTS = 5


@periodic(every_seconds=2)
def resend_silent_jobs() -> None:
    now = timezone.now()
    silence = timedelta(seconds=settings.EVALHUB_JOB_SILENCE_SECONDS)
    silent = Job.objects.filter(state__in=UNFINISHED, heard_at__lt=now - silence)
    for job_id, kind, attempts in silent.values_list("pk", "kind", "attempts"):
        job = silent.filter(pk=job_id)
        if attempts >= MOST_ATTEMPTS:
            error = _("The worker stopped each time it tried. It may be out of memory or disk.")
            job.update(state=Job.State.FAILED, error=error, heard_at=now)
        elif job.update(state=Job.State.QUEUED, heard_at=now):
            send(job_id, kind)


@periodic(every_seconds=600)
def forget_routine_jobs() -> None:
    """Jobs that someone started stay, since their pages link to them."""
    old = timezone.now() - timedelta(hours=1)
    Job.objects.filter(state=Job.State.DONE, owner=None, heard_at__lt=old).delete()


@periodic(every_seconds=600)
def purge_delivered_messages() -> None:
    """The embedded broker only hides a message that it has delivered."""
    path = settings.EVALHUB_HOME / "broker.sqlite3"
    if path.exists():
        with closing(sqlite3.connect(path, timeout=30)) as broker, broker:
            if broker.execute(
                "SELECT 1 FROM sqlite_master WHERE name = 'kombu_message'"
            ).fetchone():
                broker.execute("DELETE FROM kombu_message WHERE NOT visible")


@periodic(every_seconds=10)
def mark_worker_alive() -> None:
    """For the container's health check."""
    (settings.EVALHUB_HOME / "worker-alive").touch()
