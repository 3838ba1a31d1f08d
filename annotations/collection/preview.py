"""Tasks for a researcher to look at. Nothing is leased or stored."""

from collections.abc import Callable
from typing import Any

from django.db.models import Min, QuerySet

from annotations.campaigns.models import Campaign, Output
from annotations.collection.document_layout import outputs_in
from annotations.collection.documents.presenting import Place, document_of
from annotations.collection.models import Unit
from annotations.collection.tasks import place_in_columns, screen_of
from annotations.collection.work import media_of


def preview_task(
    campaign: Campaign, media_url: Callable[[str], str], number: int = 0
) -> dict[str, Any]:
    """The campaign's screen with this number, as the work API would give it."""
    units = Unit.objects.filter(item__campaign=campaign, withdrawn=False, locked=False)
    if campaign.protocol.shows_documents:
        return _preview_document(campaign, units, media_url, number)
    unit = units.select_related("item").order_by("item", "pk")[number % units.count()]
    return _present(campaign, unit, Output.objects.in_bulk(unit.outputs), media_url)


def _preview_document(
    campaign: Campaign, units: QuerySet[Unit], media_url: Callable[[str], str], number: int
) -> dict[str, Any]:
    screens = units.values("block", "run").annotate(first=Min("item")).order_by("first", "run")
    chosen = screens[number % screens.count()]
    part = units.filter(block=chosen["block"], run=chosen["run"]).select_related("item")
    outputs = Output.objects.in_bulk({pk for unit in part for pk in unit.outputs})
    tasks = [
        (
            Place(unit.layout, unit.run, unit.item.document, unit.item.place),
            _present(campaign, unit, outputs, media_url) | {"id": f"preview{unit.item.place}"},
        )
        for unit in part.order_by("item__place")
    ]
    return tasks[0][1] | {"document": document_of(campaign, "preview", tasks)}


def _present(
    campaign: Campaign, unit: Unit, outputs: dict[int, Output], media_url: Callable[[str], str]
) -> dict[str, Any]:
    order = outputs_in(unit.layout["columns"]) if unit.layout else unit.outputs
    screen = screen_of(unit, order, outputs)
    place_in_columns(screen, unit.layout, order)
    for media in media_of(screen):
        media["location"] = media_url(media["location"])
    return {"id": "preview", **campaign.protocol.present(screen)}
