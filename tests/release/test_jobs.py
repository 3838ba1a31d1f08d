"""Jobs that were waiting when 0.1.0 was stopped."""

from importlib import import_module

from django.apps import apps

from annotations.jobs.models import Job
from annotations.jobs.registry import job_kinds

RELEASED_KINDS = {
    *("analysis.pilot", "analysis.report", "analysis.steer"),
    *("collection.ask_bot", "collection.remove"),
    *("quality.disputes", "quality.looks", "quality.promote"),
    *("scoring.judge", "scoring.lane", "scoring.plan"),
    *("studio.analyze", "studio.change", "studio.clone", "studio.import", "studio.scores"),
}


def test_an_upgrade_keeps_just_the_jobs_that_a_worker_can_run(db):
    Job.objects.bulk_create(Job(kind=kind, key=kind, arguments={}) for kind in RELEASED_KINDS)
    migration = import_module("annotations.jobs.migrations.0002_no_disputes_job")
    migration.forget_disputes_jobs(apps, None)
    kept = set(Job.objects.values_list("kind", flat=True))
    assert kept == RELEASED_KINDS - {"quality.disputes"}
    assert kept <= job_kinds().keys()
