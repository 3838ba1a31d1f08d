"""Collection's background work."""

from datetime import timedelta

from django.utils import timezone

from annotations.campaigns.models import Campaign
from annotations.campaigns.services import set_state
from annotations.collection import annotators, chat, slots, stages
from annotations.collection.setup.removal import remove_campaign
from annotations.database import writing
from annotations.jobs.registry import chore, job
from annotations.jobs.services import enqueue
from evalhub.progress import Progress

chore(every_seconds=2)(annotators.expire_leases)
chore(every_seconds=1)(stages.open_second_stages)


@chore(every_seconds=10)
def count_late_answers() -> None:
    """For an answer that turned surplus just as its unit's slot was freed."""
    with_room = slots.countable_surplus().values("annotator__campaign")
    for campaign in Campaign.objects.filter(pk__in=with_room):
        with writing():
            slots.lock_pool(campaign)
            slots.count_surplus(campaign)


@chore(every_seconds=1)
def close_when_nobody_works() -> None:
    for campaign in Campaign.objects.filter(state=Campaign.State.CLOSING):
        if not campaign.annotators.filter(lease_until__isnull=False).exists():
            set_state(campaign, Campaign.State.CLOSED)


@chore(every_seconds=60)
def find_abandoned_imports() -> None:
    silent_since = timezone.now() - timedelta(minutes=30)
    abandoned = Campaign.objects.filter(state=Campaign.State.IMPORTING, changed_at__lt=silent_since)
    for pk in abandoned.values_list("pk", flat=True):
        enqueue("collection.remove", {"campaign_id": pk}, key=f"remove:{pk}")


@job("collection.remove")
def remove(progress: Progress, campaign_id: int) -> None:
    remove_campaign(Campaign(pk=campaign_id))


@job("collection.ask_bot")
def ask_bot(progress: Progress, task_id: int) -> None:
    chat.ask_bot(task_id)
