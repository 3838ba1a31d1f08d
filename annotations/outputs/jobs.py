"""Indexing large studies, and clearing away what belonged to studies that are gone."""

import time
from contextlib import suppress
from typing import Any

from django.db.models import Sum

from annotations.analysis.models import StoredReport
from annotations.analysis.reports import fingerprints
from annotations.campaigns.models import Campaign
from annotations.campaigns.selectors import imported_campaigns
from annotations.jobs.models import Job
from annotations.jobs.registry import job, periodic
from annotations.outputs.models import Note
from annotations.outputs.sources import FEW_ROWS, CampaignSource, FileSource, Source, index_folder
from annotations.studio.jobs import job_of
from annotations.studio.uploads import Upload
from evalhub.core.progress import Progress


@job("outputs.index")
def index(
    progress: Progress,
    fingerprint: str,
    campaign_id: int | None = None,
    upload: dict[str, Any] | None = None,
    group: str = "",
) -> None:
    source: Source | None = None
    if upload:
        analysis = job_of(Upload(**upload))
        if analysis and analysis.state == Job.State.DONE:
            source = FileSource(Upload(**upload), analysis, group)
    elif campaign := imported_campaigns().filter(pk=campaign_id or 0).first():
        source = CampaignSource(campaign)
    if source and not source.is_indexed(source.fingerprint()):
        source.write_index(progress)


@periodic(every_seconds=30)
def index_quiet_campaigns() -> None:
    """So that nobody waits for a large one. While its report is behind, people are at work."""
    current = fingerprints()
    large = imported_campaigns().annotate(submits=Sum("annotators__submits"))
    reported = dict(StoredReport.objects.values_list("pk", "fingerprint"))
    for campaign in large.filter(submits__gt=FEW_ROWS).only("created_at"):
        source, fingerprint = CampaignSource(campaign), current.get(campaign.pk, "")
        if reported.get(campaign.pk) == fingerprint and not source.is_indexed(fingerprint):
            source.request_index(fingerprint)


@periodic(every_seconds=60)
def discard_orphans() -> None:
    files = list(index_folder().iterdir())
    needed = {CampaignSource(one).path for one in Campaign.objects.only("created_at")}
    for path in set(files) - needed:
        with suppress(FileNotFoundError):
            is_being_written = path.suffix == ".part" and path.stat().st_mtime > time.time() - 3600
            if not is_being_written:
                path.unlink()
    of_files = Note.objects.filter(campaign=None)
    for study in of_files.values_list("study", flat=True).distinct():
        owner, upload, _group = study.split("/")
        if not Upload(upload, int(owner)).folder.exists():
            of_files.filter(study=study).delete()
