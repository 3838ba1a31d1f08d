"""Collection's background work."""

from datetime import timedelta

from django.utils import timezone

from annotations.campaigns.models import Campaign
from annotations.campaigns.services import set_state
from annotations.collection import annotators, chat, slots, stages
from annotations.collection.setup.removal import is_abandoned, remove_campaign
from annotations.collection.setup.update import finish_change, is_interrupted
from annotations.database import writing
from annotations.jobs.registry import Queue, job, periodic
from annotations.jobs.services import enqueue
from evalhub.core.progress import Progress

periodic(every_seconds=2)(annotators.expire_leases)
periodic(every_seconds=1)(stages.open_second_stages)


@periodic(every_seconds=10)
def count_late_answers() -> None:
    """For an answer that turned surplus just as its unit's slot was freed."""
    with_room = slots.countable_surplus().values("annotator__campaign")
    for campaign in Campaign.objects.filter(pk__in=with_room):
        with writing():
            slots.lock_pool(campaign)
            slots.count_surplus(campaign)


@periodic(every_seconds=1)
def close_when_nobody_works() -> None:
    for campaign in Campaign.objects.filter(state=Campaign.State.CLOSING):
        if not campaign.annotators.filter(lease_until__isnull=False).exists():
            set_state(campaign, Campaign.State.CLOSED)


@periodic(every_seconds=60)
def find_abandoned_imports() -> None:
    silent = Campaign.objects.filter(changed_at__lt=timezone.now() - timedelta(minutes=1))
    for campaign in silent.filter(state=Campaign.State.IMPORTING):
        if is_abandoned(campaign):
            enqueue("collection.remove", {"campaign_id": campaign.pk}, key=f"remove:{campaign.pk}")


@periodic(every_seconds=10)
def find_interrupted_changes() -> None:
    for campaign in Campaign.objects.filter(unfinished_change__isnull=False):
        if not campaign.unfinished_change["texts"] and is_interrupted(campaign):
            arguments = {"campaign_id": campaign.pk}
            enqueue("collection.finish_change", arguments, key=f"finish:{campaign.pk}")


@job("collection.finish_change")
def finish(progress: Progress, campaign_id: int) -> None:
    finish_change(Campaign.objects.get(pk=campaign_id))


@job("collection.remove")
def remove(progress: Progress, campaign_id: int) -> None:
    remove_campaign(Campaign(pk=campaign_id))


@job("collection.ask_bot", Queue.OUTBOUND)
def ask_bot(progress: Progress, task_id: int) -> None:
    chat.ask_bot(task_id)
