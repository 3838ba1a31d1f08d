"""Analysis's background work."""

from annotations.analysis import reports
from annotations.analysis.scoring import jobs  # noqa: F401 (registers them)
from annotations.campaigns.selectors import imported_campaigns
from annotations.jobs.registry import job, periodic
from evalhub.core.progress import Progress

periodic(every_seconds=2)(reports.request_stale_reports)


@job("analysis.report")
def report(progress: Progress, campaign_id: int, fingerprint: str) -> None:
    if campaign := imported_campaigns().filter(pk=campaign_id).first():
        reports.current_report(campaign, progress, wait=False)
