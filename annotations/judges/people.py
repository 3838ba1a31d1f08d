"""Sending people as many items as a question needs that the judge left open."""

from dataclasses import dataclass

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from annotations.analysis.reports import stored_report
from annotations.campaigns.models import Campaign
from annotations.collection.setup.update import change_settings
from annotations.jobs.models import Job
from annotations.jobs.registry import job
from annotations.jobs.services import enqueue
from evalhub.core.progress import Progress
from evalhub.errors import InputError


@dataclass(frozen=True)
class WantedFromPeople:
    systems: list[str]
    """Those that people have not judged."""
    items: int | None
    """None where the judge has settled which is ahead."""
    raters_per_item: int


def people_wanted(campaign: Campaign) -> WantedFromPeople | None:
    """By the last report. None if people have judged every system, or are asked already."""
    stored, _is_current = stored_report(campaign)
    results = stored.data["criteria"].values() if stored else ()
    unseen = [result["new_systems"] for result in results if "new_systems" in result]
    if campaign.spec.raters_per_item or not unseen:
        return None
    items = max((one["open"]["human_items"] for one in unseen if one["open"]), default=None)
    raters = [one["calibration"]["raters_per_item"] for one in unseen if one["calibration"]]
    return WantedFromPeople(unseen[0]["names"], items, max(raters, default=1))


def ask_people(campaign: Campaign, user: User, items: int | None = None) -> Job:
    wanted = people_wanted(campaign)
    if not (items := items or (wanted.items if wanted else None)):
        raise InputError(
            _("The report leaves nothing open for people. Say how many items to send.")
        )
    raters = campaign.spec.raters_per_item or (wanted.raters_per_item if wanted else 1)
    arguments = {"campaign_id": campaign.pk, "user_id": user.pk, "items": items, "raters": raters}
    return enqueue("judges.people", arguments, key=f"people:{campaign.pk}", owner=user)


@job("judges.people")
def _ask(progress: Progress, campaign_id: int, user_id: int, items: int, raters: int) -> dict:
    def changes(campaign: Campaign) -> dict:
        # A smaller sample would drop items on which the other systems were judged.
        before = campaign.spec.human_items
        sample = {"n": max(items, before.n), "by": before.by} if before else {"n": items}
        return {"raters_per_item": raters, "human_items": sample}

    campaign, user = Campaign.objects.get(pk=campaign_id), User.objects.get(pk=user_id)
    effect = change_settings(campaign, changes, user, progress=progress)
    return {"tasks_added": effect.tasks_added, "warnings": effect.warnings}
