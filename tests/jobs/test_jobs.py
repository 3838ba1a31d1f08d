from datetime import timedelta

import pytest
from django.utils import timezone

from annotations.jobs.jobs import MOST_ATTEMPTS, resend_silent_jobs
from annotations.jobs.models import Job
from annotations.jobs.registry import job
from annotations.jobs.runner import run_job
from annotations.jobs.services import enqueue
from evalhub.errors import InputError

pytestmark = pytest.mark.django_db


@job("test.divide")
def divide(progress, by):
    if by < 0:
        raise InputError("use a positive number", file="numbers.csv", line=3)
    return 6 / by


def finish(started):
    run_job(started.pk)
    return Job.objects.get(pk=started.pk)


def test_a_job_runs_once_however_often_it_is_delivered():
    started = enqueue("test.divide", {"by": 2})
    finish(started)
    finished = finish(started)
    assert (finished.state, finished.result, finished.attempts) == ("done", 3, 1)


def test_a_key_has_one_unfinished_job():
    first = enqueue("test.divide", {"by": 2}, key="sum")
    assert enqueue("test.divide", {"by": 2}, key="sum") == first
    finish(first)
    assert enqueue("test.divide", {"by": 2}, key="sum") != first


def test_bad_input_fails_the_job_with_its_message():
    failed = finish(enqueue("test.divide", {"by": -1}))
    assert (failed.state, failed.error) == ("failed", "numbers.csv, line 3: use a positive number")


def test_a_crash_fails_the_job_without_showing_its_traceback():
    failed = finish(enqueue("test.divide", {"by": 0}))
    assert failed.state == "failed"
    assert "ZeroDivision" not in failed.error


@pytest.mark.parametrize(
    ("silent_for", "attempts", "state"),
    [(5, 1, "running"), (600, 1, "queued"), (600, MOST_ATTEMPTS, "failed")],
)
def test_the_sweep_recovers_a_job_whose_worker_died(silent_for, attempts, state):
    enqueue("test.divide", {"by": 2})
    heard_at = timezone.now() - timedelta(seconds=silent_for)
    Job.objects.update(state="running", attempts=attempts, heard_at=heard_at)
    resend_silent_jobs()
    assert Job.objects.get().state == state
