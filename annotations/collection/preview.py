"""Tasks for a researcher to look at. Nothing is leased or stored."""

from collections.abc import Callable
from typing import Any

from annotations.campaigns.models import Campaign, Output
from annotations.collection.models import Unit
from annotations.collection.tasks import screen_of
from annotations.collection.work import media_of


def preview_task(
    campaign: Campaign, media_url: Callable[[str], str], number: int = 0
) -> dict[str, Any]:
    """The campaign's screen with this number, as the work API would give it."""
    units = Unit.objects.filter(item__campaign=campaign, withdrawn=False, locked=False)
    unit = units.select_related("item").order_by("item", "pk")[number % units.count()]
    screen = screen_of(unit, unit.outputs, Output.objects.in_bulk(unit.outputs))
    for media in media_of(screen):
        media["location"] = media_url(media["location"])
    return {"id": "preview", **campaign.protocol.present(screen)}
