"""Removing a campaign a little at a time, so that other campaigns' annotators are not held up."""

from django.utils.translation import gettext as _

from annotations.campaigns.busy import import_lock, is_claimed
from annotations.campaigns.models import Campaign, Item, new_secret
from annotations.campaigns.services import mark_changed
from annotations.collection import slots
from annotations.collection.models import Task
from annotations.database import batches, writing, writing_in_bulk
from evalhub.errors import InputError


def delete_campaign(campaign: Campaign) -> None:
    """Refused once anyone has answered, also if their answer is being stored right now."""
    while not _withhold_if_unanswered(campaign):
        pass
    remove_campaign(campaign)


def _withhold_if_unanswered(campaign: Campaign) -> bool:
    """False if someone joined between the two locks."""
    with writing():
        people = campaign.annotators.order_by("pk")
        submits = list(people.select_for_update(no_key=True).values_list("submits", flat=True))
        if any(submits):
            raise InputError(_("A campaign with judgments cannot be deleted. Close it instead."))
        slots.lock_pool(campaign)
        if people.count() > len(submits):
            return False
        # An answer that waits for its annotator's lock then finds no task, and says so.
        people.update(stopped="deleted", held=0, lease_until=None)
        Task.objects.filter(annotator__campaign=campaign, state=Task.State.HELD).delete()
        hide(campaign)
    return True


def is_abandoned(campaign: Campaign) -> bool:
    """Whether it is an import or a removal whose process has died."""
    importing = Campaign.objects.filter(pk=campaign.pk, state=Campaign.State.IMPORTING)
    # Asked again afterwards: an import lets go of its lock only once it has finished.
    return importing.exists() and not is_claimed(import_lock(campaign)) and importing.exists()


def hide(campaign: Campaign) -> None:
    """Give up its name. Unless it is then removed, the sweep does so as for a broken import."""
    mark_changed(campaign, state=Campaign.State.IMPORTING, slug=f"removed-{new_secret()}")


def remove_campaign(campaign: Campaign) -> None:
    hide(campaign)
    for ids in batches(campaign.items.values_list("pk", flat=True), 100):
        with writing_in_bulk():
            Item.objects.filter(pk__in=ids).delete()
            mark_changed(campaign)
    Campaign.objects.filter(pk=campaign.pk).delete()
