"""A campaign as the pilot of a plan. Its variances take a fit, and so a job."""

from dataclasses import asdict
from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.utils import timezone

from annotations.analysis.reports import fingerprints
from annotations.campaigns.models import Campaign
from annotations.jobs.models import Job
from annotations.jobs.registry import job
from annotations.jobs.services import enqueue, latest_job
from evalhub.core.progress import Progress

# While a pilot is still running, a fit of this age will do.
_RECENT = timedelta(minutes=5)


def pilot_job(campaign: Campaign, criterion: str, user: User) -> Job:
    """The job whose result is the pilot's `Assumptions`, started if need be."""
    key = f"pilot:{campaign.pk}:{user.pk}:{criterion}"
    fingerprint, last = fingerprints(campaign.pk)[campaign.pk], latest_job(key)
    if last and last.arguments["fingerprint"] == fingerprint:
        return last
    if last and last.result and timezone.now() - last.created_at < _RECENT:
        return last
    arguments = {"campaign_id": campaign.pk, "criterion": criterion, "fingerprint": fingerprint}
    return enqueue("analysis.pilot", arguments, key=key, owner=user)


@job("analysis.pilot")
def measure(progress: Progress, campaign_id: int, criterion: str, fingerprint: str) -> Any:
    from annotations.analysis.studies import study_of
    from evalhub.report.planning.pilot import assumptions_from

    study = study_of(Campaign.objects.get(pk=campaign_id), progress)
    return asdict(assumptions_from(study, criterion))
