"""Scoring's background work."""

from annotations.analysis.judges.running import run_judge, stale_judges
from annotations.analysis.scoring import measuring, services
from annotations.campaigns.selectors import imported_campaigns
from annotations.jobs.registry import Queue, job, periodic
from evalhub.core.progress import Progress

periodic(every_seconds=0.5)(services.request_stale_scores)


@job("scoring.plan")
def plan(progress: Progress, campaign_id: int) -> None:
    if campaign := imported_campaigns().filter(pk=campaign_id).first():
        measuring.plan(campaign, measuring.stale_metrics(campaign), progress)


@job("scoring.lane")
def lane(progress: Progress, campaign_id: int, lane: int) -> None:
    if campaign := imported_campaigns().filter(pk=campaign_id).first():
        measuring.work_lane(campaign, lane, progress)


@job("scoring.judge", Queue.OUTBOUND)
def judge(progress: Progress, campaign_id: int) -> None:
    if campaign := imported_campaigns().filter(pk=campaign_id).first():
        for entry in list(stale_judges(campaign)):
            run_judge(campaign, entry, progress)
