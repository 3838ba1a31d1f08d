"""Removing a campaign a little at a time, so that other campaigns' annotators are not held up."""

from annotations.campaigns.models import Campaign, Item
from annotations.database import batches, writing_in_bulk


def remove_campaign(campaign: Campaign) -> None:
    # Hidden at once; if this is interrupted, the sweep finishes it as an abandoned import.
    Campaign.objects.filter(pk=campaign.pk).update(state=Campaign.State.IMPORTING)
    for ids in batches(campaign.items.values_list("pk", flat=True), 100):
        with writing_in_bulk():
            Item.objects.filter(pk__in=ids).delete()
    Campaign.objects.filter(pk=campaign.pk).delete()
