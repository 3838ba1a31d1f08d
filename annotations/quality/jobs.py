from django.contrib.auth.models import User

from annotations.campaigns.models import Campaign
from annotations.campaigns.selectors import cached_campaign
from annotations.jobs.registry import job, periodic
from annotations.jobs.services import enqueue
from annotations.quality.config import quality_of
from annotations.quality.promotion import promote
from annotations.quality.stopping import due_for_interim_check, run_interim_checks
from evalhub.core.progress import Progress


@periodic(every_seconds=5)
def request_interim_checks() -> None:
    running = Campaign.objects.filter(state=Campaign.State.OPEN)
    for pk, version in running.values_list("pk", "version"):
        campaign = cached_campaign(pk, version)
        if quality_of(campaign).stop_failing and due_for_interim_check(campaign):
            enqueue("quality.looks", {"campaign_id": pk}, key=f"looks:{pk}")


@job("quality.looks")
def check_raters(progress: Progress, campaign_id: int) -> int:
    return run_interim_checks(Campaign.objects.get(pk=campaign_id), progress)


@job("quality.promote")
def promote_items(
    progress: Progress, campaign_id: int, pilot_id: int, kind: str, count: int, user_id: int
) -> dict[str, int]:
    campaign, pilot = (Campaign.objects.get(pk=pk) for pk in (campaign_id, pilot_id))
    return {"added": promote(campaign, pilot, kind, count, User.objects.get(pk=user_id), progress)}
