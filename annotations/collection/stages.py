"""Opening an item's second stage once its first is answered."""

from django.db.models import F

from annotations.campaigns.models import Campaign, Item
from annotations.collection import slots
from annotations.collection.models import Judgment, Unit
from annotations.database import writing


def second_stage_is_coming(campaign: Campaign) -> bool:
    """Whether someone holds or has just answered a first stage that others wait for."""
    waiting = Unit.objects.filter(item__campaign=campaign, locked=True, withdrawn=False)
    return waiting.filter(item__units__slots__task__isnull=False).exists()


def open_second_stages() -> None:
    first_answers = Judgment.objects.filter(
        task__unit__item__in=Unit.objects.filter(locked=True).values("item"),
        task__unit__stage=Unit.Stage.PREPARING,
        task__slots__isnull=False,
        revision=F("task__revision"),
    )
    for item_id, answers in first_answers.values_list("task__unit__item", "answers"):
        item = Item.objects.select_related("campaign").get(pk=item_id)
        campaign = item.campaign
        with writing():
            slots.lock_pool(campaign)
            locked = item.units.filter(locked=True)
            live = list(locked.filter(withdrawn=False).values_list("pk", flat=True))
            if locked.update(locked=False):
                item.material |= campaign.protocol.material_from([answers])
                item.save(update_fields=["material"])
                wanted = slots.slots_wanted(campaign, Unit.Stage.JUDGING, locked=False)
                slots.resize(campaign, dict.fromkeys(live, wanted))
