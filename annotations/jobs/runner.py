"""Running one job: claim its row, keep it alive, record the outcome."""

import logging
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from django.conf import settings
from django.db import DatabaseError, InterfaceError, OperationalError, connection
from django.db.models import F, QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from annotations.jobs.models import Job
from annotations.jobs.registry import job_kinds
from evalhub.core.i18n import use_language
from evalhub.core.progress import Progress
from evalhub.errors import InputError

logger = logging.getLogger(__name__)


def run_job(job_id: uuid.UUID | str) -> None:
    """Run the job unless another worker has claimed it."""
    job = Job.objects.filter(pk=job_id, state=Job.State.QUEUED).first()
    if job is None or not Job.objects.filter(
        pk=job_id, state=Job.State.QUEUED, attempts=job.attempts
    ).update(state=Job.State.RUNNING, attempts=F("attempts") + 1, heard_at=timezone.now()):
        return
    # A worker that was given up for dead must not overwrite its successor's outcome.
    attempt = Job.objects.filter(pk=job_id, attempts=job.attempts + 1)
    with translation.override(job.language), use_language(job.language):
        try:
            with _heartbeat(attempt) as progress:
                result = job_kinds()[job.kind].handler(progress, **job.arguments)
            outcome = {"state": Job.State.DONE, "result": result}
        except InputError as error:
            outcome = {"state": Job.State.FAILED, "error": str(error)}
        except (OperationalError, InterfaceError) as error:
            logger.error("Job %s lost its database, and will run again: %s", job.kind, error)
            return
        except Exception:
            logger.exception("Job %s failed", job.kind)
            message = _("Something went wrong on the server. Its log has the details.")
            outcome = {"state": Job.State.FAILED, "error": message}
    attempt.update(**outcome, heard_at=timezone.now())


@contextmanager
def _heartbeat(attempt: QuerySet[Job]) -> Iterator[Progress]:
    latest: dict[str, Any] = {}
    finished = threading.Event()

    def progress(stage: str, done: int, total: int) -> None:
        latest.update(stage=stage[:200], done=done, total=total)

    def beat() -> None:
        while not finished.wait(min(1.0, settings.EVALHUB_JOB_SILENCE_SECONDS / 4)):
            with suppress(DatabaseError, InterfaceError):
                attempt.update(**latest, heard_at=timezone.now())
            connection.close()

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield progress
    finally:
        finished.set()
