"""Starting jobs."""

import logging
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db import IntegrityError, connection, transaction
from django.utils import timezone

from annotations.database import writing
from annotations.jobs.models import Job
from annotations.jobs.registry import Queue, job_kinds
from annotations.jobs.runner import run_job
from evalhub.core.i18n import current_language

logger = logging.getLogger(__name__)
UNFINISHED = (Job.State.QUEUED, Job.State.RUNNING)
_REST_AFTER_FAILURE = timedelta(minutes=5)
# Callers never wait for the broker, which may be down.
_sender = ThreadPoolExecutor(1, thread_name_prefix="send-job")


def enqueue(
    kind: str,
    arguments: dict[str, Any],
    *,
    key: str = "",
    owner: User | None = None,
    in_this_process: bool = False,
) -> Job:
    """Start a job, or return the unfinished one that has this key.

    `in_this_process` runs it on a thread, for work that someone waits for and that only waits for
    the network itself. If the process dies, a worker takes it over like any other.
    """
    key = key or uuid.uuid4().hex
    while True:
        if existing := Job.objects.filter(key=key, state__in=UNFINISHED).first():
            return existing
        try:
            with writing():
                job = Job.objects.create(
                    kind=kind,
                    key=key,
                    arguments=arguments,
                    owner=owner,
                    language=current_language(),
                )
            break
        except IntegrityError:
            if not Job.objects.filter(key=key).exists():
                raise
    transaction.on_commit(lambda: _run_on_thread(job.pk) if in_this_process else send(job.pk, kind))
    return job


def enqueue_unless_just_failed(kind: str, arguments: dict[str, Any], *, key: str) -> Job:
    """For work that every open page asks for: a failure is given back rather than repeated."""
    last = latest_job(key)
    if (
        last
        and (last.state, last.arguments) == (Job.State.FAILED, arguments)
        and timezone.now() - last.heard_at < _REST_AFTER_FAILURE
    ):
        return last
    return enqueue(kind, arguments, key=key)


def latest_job(key: str) -> Job | None:
    return Job.objects.filter(key=key).order_by("created_at").last()


def send(job_id: uuid.UUID, kind: str) -> None:
    known = job_kinds().get(kind)
    _sender.submit(_publish, str(job_id), known.queue if known else Queue.GENERAL)


def _publish(job_id: str, queue: Queue) -> None:
    from evalhub.site.celery import app

    try:
        with app.connection_for_write() as broker:
            broker.ensure_connection(max_retries=0)
            app.send_task("evalhub.run_job", [job_id], queue=queue.value, connection=broker)
    except Exception as error:  # Each transport has errors of its own.
        logger.warning("The broker took no job; the sweep will send it again: %s", error)


def _run_on_thread(job_id: uuid.UUID) -> None:
    def run() -> None:
        try:
            run_job(job_id)
        finally:
            connection.close()

    threading.Thread(target=run, daemon=True).start()
