"""Keeping a campaign's scores current, with or without a worker."""

import time
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from annotations.analysis.judges.running import forget_unusable_replies, is_barred, stale_judges
from annotations.analysis.models import ScoreColumn
from annotations.analysis.scoring import measuring
from annotations.analysis.scoring.logged import store_logged_scores
from annotations.analysis.scoring.uploads import scores_files, upload_scores
from annotations.campaigns.models import Campaign
from annotations.campaigns.selectors import imported_campaigns
from annotations.campaigns.services import log, mark_changed
from annotations.collection.extensions import Extension
from annotations.database import writing
from annotations.jobs.jobs import resend_silent_jobs
from annotations.jobs.models import Job
from annotations.jobs.runner import run_job
from annotations.jobs.services import UNFINISHED, enqueue, latest_job
from evalhub.core.progress import Progress
from evalhub.errors import InputError
from evalhub.formats.campaign_file import CampaignFile
from evalhub.formats.text import locate
from evalhub.metrics import get_metric
from evalhub.outbound.judge_settings import judge_entries
from evalhub.protocols import Protocol

_REST_AFTER_FAILURE = timedelta(minutes=5)
_POLL_SECONDS = 0.2
# The version of each campaign at which this process last found nothing to do.
_settled: dict[int, str] = {}


class Scores(Extension):
    def applies(self, campaign: Campaign) -> bool:
        return False

    def check(self, spec: CampaignFile, protocol: Protocol) -> None:
        for name in spec.metrics:
            criterion = get_metric(name).options.get("criterion")
            if criterion and criterion not in [one.name for one in protocol.criteria()]:
                raise InputError(
                    _("“%(name)s” names no criterion of this protocol.") % {"name": name}
                )
        scores_files(spec)

    def stored_items(self, campaign: Campaign) -> None:
        store_logged_scores(campaign)

    def read_files(self, campaign: Campaign, folder: Path, confined: bool) -> list[str]:
        return [
            f"{column.name}: {warning}"
            for upload in scores_files(campaign.spec)
            for column in upload_scores(
                campaign,
                locate(upload.file, folder, confined),
                upload.lower_is_better,
                upload.id_offset,
            )
            for warning in column.warnings
        ]


def running_jobs(campaign: Campaign) -> QuerySet[Job]:
    return Job.objects.filter(state__in=UNFINISHED, key__startswith=f"scoring:{campaign.pk}:")


def _steps(campaign: Campaign) -> Iterator[tuple[str, dict[str, Any]]]:
    """The jobs that are wanted now. Planning and the lanes never run at the same time."""
    running = set(running_jobs(campaign).values_list("kind", flat=True))
    lanes = sorted(campaign.pending_texts.values_list("lane", flat=True).distinct())
    if "scoring.plan" not in running:
        yield from (("lane", {"lane": lane}) for lane in lanes)
    if not lanes and "scoring.lane" not in running and measuring.stale_metrics(campaign):
        yield "plan", {}
    if any(stale_judges(campaign)):
        yield "judge", {}


def request_scores(campaign: Campaign) -> bool:
    """Start the jobs that are wanted, but none that has just failed. True if any is wanted."""
    steps = list(_steps(campaign))
    for step, arguments in steps:
        key = f"scoring:{campaign.pk}:{step}{arguments.get('lane', '')}"
        last = latest_job(key)
        if not (last and last.error and timezone.now() - last.heard_at < _REST_AFTER_FAILURE):
            enqueue(f"scoring.{step}", {"campaign_id": campaign.pk, **arguments}, key=key)
    return bool(steps) or running_jobs(campaign).exists()


def request_stale_scores() -> None:
    for campaign_id, version in imported_campaigns().values_list("pk", "version"):
        if _settled.get(campaign_id) != version:
            campaign = Campaign.objects.get(pk=campaign_id)
            # A first stage opens screens for the judge without changing the version.
            may_grow = judge_entries(campaign.spec) and campaign.protocol.stages > 1
            if not request_scores(campaign) and not may_grow:
                _settled[campaign_id] = version


def finish_scores(campaign_id: int, progress: Progress) -> None:
    """Do in this process whatever no worker has taken, and wait for the rest."""
    campaign = Campaign.objects.get(pk=campaign_id)
    if not (campaign.spec.metrics or judge_entries(campaign.spec)):
        return
    _retry(campaign)
    while request_scores(campaign) and (jobs := list(running_jobs(campaign))):
        _work_on(campaign, jobs, progress)
        campaign = Campaign.objects.get(pk=campaign_id)


def renew_metrics(campaign: Campaign, progress: Progress) -> None:
    """Compute again the metrics that it had, which an upgrade makes stale. No judge is asked."""
    had = set(campaign.score_columns.values_list("name", flat=True))
    while had.intersection(measuring.stale_metrics(campaign)) and request_scores(campaign):
        if not (jobs := list(running_jobs(campaign).exclude(kind="scoring.judge"))):
            return
        _work_on(campaign, jobs, progress)
        campaign = Campaign.objects.get(pk=campaign.pk)


def _work_on(campaign: Campaign, jobs: list[Job], progress: Progress) -> None:
    for job in jobs:
        run_job(job.pk)
        progress(_("Texts left to score"), campaign.pending_texts.count(), 0)
    if all(job.state == Job.State.RUNNING for job in jobs):
        time.sleep(_POLL_SECONDS)
        resend_silent_jobs()


def _retry(campaign: Campaign) -> None:
    """Try failed metrics once more: what they lacked may have been installed since."""
    barred = [entry.metric for entry in judge_entries(campaign.spec) if is_barred(campaign, entry)]
    with writing():
        campaign.score_columns.exclude(problem="").exclude(name__in=barred).update(basis="")


def retry_scores(campaign: Campaign) -> None:
    """Run again what failed, and ask the judge again where its reply was of no use."""
    with writing():
        forget_unusable_replies(campaign)
        campaign.score_columns.filter(kind=ScoreColumn.Kind.JUDGE).update(basis="")
        Job.objects.filter(
            state=Job.State.FAILED, key__startswith=f"scoring:{campaign.pk}:"
        ).delete()
        _retry(campaign)
        mark_changed(campaign)
    request_scores(campaign)


def remove_upload(campaign: Campaign, name: str, user: User) -> bool:
    with writing():
        removed, _by_model = campaign.score_columns.filter(
            kind=ScoreColumn.Kind.UPLOAD, name=name
        ).delete()
        if removed:
            mark_changed(campaign)
            log(campaign, user, gettext_noop("Removed uploaded scores"), name)
    return bool(removed)
