"""Keeping each campaign's report current."""

import time
from datetime import timedelta
from typing import Any

from django.db.models import Sum
from django.utils import timezone

from annotations.analysis.judges.calibrations import keep_calibrations
from annotations.analysis.models import Steering, StoredReport
from annotations.analysis.scoring.services import finish_scores
from annotations.campaigns.models import Campaign
from annotations.campaigns.selectors import imported_campaigns
from annotations.database import writing
from annotations.jobs.models import Job
from annotations.jobs.services import enqueue_unless_just_failed, latest_job
from evalhub.core.progress import Progress, no_progress
from evalhub.core.version import __version__

# During collection a report may take about this share of one worker's time.
SHARE_OF_TIME = 0.1
_JUST_NOW = timedelta(minutes=1)


def fingerprints(*campaign_ids: int) -> dict[int, str]:
    """What changes whenever a report could: of the campaigns named, or of all."""
    campaigns = imported_campaigns().filter(**{"pk__in": campaign_ids} if campaign_ids else {})
    counted = campaigns.values_list("pk", "version").annotate(Sum("annotators__submits", default=0))
    return {pk: f"{__version__} {version} {submits}" for pk, version, submits in counted}


def current_report(
    campaign: Campaign, progress: Progress = no_progress, *, wait: bool = True
) -> dict[str, Any]:
    """The report over every judgment stored so far, computed now if need be: not in a request.

    Without `wait`, metrics that are still pending are left out, and the report says so.
    """
    if wait:
        finish_scores(campaign.pk, progress)
    stored, is_current = stored_report(campaign)
    return stored.data if stored and is_current else _compute(campaign.pk, progress)


def stored_report(campaign: Campaign) -> tuple[StoredReport | None, bool]:
    """The latest report, if there is one, and whether it is current."""
    stored = StoredReport.objects.filter(campaign=campaign).first()
    return stored, bool(stored and stored.fingerprint == fingerprints(campaign.pk)[campaign.pk])


def report_status(campaign_id: int) -> tuple[StoredReport | None, bool]:
    """As `stored_report`, without reading the report itself: an open page asks often."""
    stored = StoredReport.objects.defer("data").filter(pk=campaign_id).first()
    return stored, bool(stored and stored.fingerprint == fingerprints(campaign_id)[campaign_id])


def submit_counts(campaign_ids: list[int]) -> dict[int, int]:
    return {pk: _parts(mark)[1] for pk, mark in fingerprints(*campaign_ids).items()}


def is_fresh(campaign_id: int, submits: int) -> bool:
    """Whether the report is current, or just computed and lacks only answers after `submits`."""
    stored, is_current = report_status(campaign_id)
    if stored is None or is_current:
        return is_current
    (then, held), (now, _all) = map(
        _parts, [stored.fingerprint, *fingerprints(campaign_id).values()]
    )
    return then == now and held >= submits and timezone.now() - stored.computed_at < _JUST_NOW


def _parts(fingerprint: str) -> tuple[str, int]:
    versions, _space, submits = fingerprint.rpartition(" ")
    return versions, int(submits or 0)


def report_failure(campaign_id: int) -> str:
    """Why the last attempt at a report failed, or ""."""
    last = latest_job(f"report:{campaign_id}")
    return last.error if last and last.state == Job.State.FAILED else ""


def request_report(campaign_id: int, fingerprint: str = "") -> Job:
    """Have a worker bring the report up to date, unless it has just failed at that."""
    key = f"report:{campaign_id}"
    fingerprint = fingerprint or fingerprints(campaign_id)[campaign_id]
    return enqueue_unless_just_failed(
        "analysis.report", {"campaign_id": campaign_id, "fingerprint": fingerprint}, key=key
    )


def request_stale_reports() -> None:
    stored = {report.pk: report for report in StoredReport.objects.defer("data")}
    for campaign_id, fingerprint in fingerprints().items():
        if is_due(stored.get(campaign_id), fingerprint, SHARE_OF_TIME):
            request_report(campaign_id, fingerprint)


def is_due(last: StoredReport | Steering | None, fingerprint: str, share_of_time: float) -> bool:
    """Whether a result is stale, and computing it again now keeps within its share of the time."""
    if last is None:
        return True
    age = (timezone.now() - last.computed_at).total_seconds()
    return last.fingerprint != fingerprint and age * share_of_time > last.seconds


def _compute(campaign_id: int, progress: Progress) -> dict[str, Any]:
    # Imported here to keep pandas and scipy out of processes that only serve tasks.
    from annotations.analysis.studies import study_of
    from evalhub.report.build import build_report

    # Taken first: what arrives during the work makes the report stale, never falsely current.
    fingerprint = fingerprints(campaign_id)[campaign_id]
    started = time.thread_time()
    campaign = Campaign.objects.get(pk=campaign_id)
    data = build_report(study_of(campaign, progress), progress).to_dict()
    seconds = time.thread_time() - started
    keep_calibrations(campaign, data)
    with writing():
        StoredReport(pk=campaign_id, fingerprint=fingerprint, data=data, seconds=seconds).save()
    return data
