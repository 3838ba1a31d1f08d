"""Finding campaigns, and reading their texts back."""

from collections.abc import Iterator
from functools import lru_cache

from django.contrib.auth.models import User
from django.db.models import F, QuerySet
from django.utils.text import slugify
from django.utils.translation import gettext as _

from annotations.campaigns.media import media_path
from annotations.campaigns.models import Campaign, Item
from annotations.database import batches, pages
from evalhub.core.items import ItemRecord, Media, OutputRecord
from evalhub.errors import InputError


def imported_campaigns() -> QuerySet[Campaign]:
    return Campaign.objects.exclude(state=Campaign.State.IMPORTING)


def campaigns_of(user: User) -> QuerySet[Campaign]:
    """A researcher's campaigns, each with their `role` in it."""
    mine = imported_campaigns().filter(memberships__user=user)
    return mine.annotate(role=F("memberships__role")).order_by("-created_at")


def campaign_named(slug: str) -> Campaign:
    if campaign := imported_campaigns().filter(slug=slug).first():
        return campaign
    slugs = imported_campaigns().order_by("-created_at").values_list("slug", flat=True)[:20]
    raise InputError(
        _("There is no campaign %(slug)s. These exist: %(known)s.")
        % {"slug": slug, "known": ", ".join(slugs) or _("none")}
    )


def campaigns_named(name: str) -> list[Campaign]:
    """One campaign, or the language pairs of the newest series with this name."""
    if not imported_campaigns().filter(slug=name).exists():
        for campaign in imported_campaigns().exclude(group="").order_by("-pk"):
            series = campaign.settings["series"]
            if name in (series, slugify(series)):
                return list(imported_campaigns().filter(group=campaign.group).order_by("pk"))
    return [campaign_named(name)]


@lru_cache(maxsize=256)
def cached_campaign(campaign_id: int, version: str) -> Campaign:
    """Shared between threads, with its protocol parsed once: read it, never change it."""
    return Campaign.objects.get(pk=campaign_id)


def stored_records(campaign: Campaign) -> Iterator[ItemRecord]:
    """The campaign's current items, as a file reader would give them."""
    items = campaign.items.filter(withdrawn=False).prefetch_related("outputs")
    if not campaign.protocol.shows_documents:
        for page in pages(items):
            yield from map(record_of, page)
        return
    for ids in batches(ids_in_reading_order(campaign), 500):
        yield from map(record_of, map(items.in_bulk(ids).__getitem__, ids))


def ids_in_reading_order(campaign: Campaign) -> list[int]:
    """Where screens show documents. A corrected segment is a later row than its neighbours."""
    rows = campaign.items.filter(withdrawn=False).order_by("pk")
    documents: dict[str | int, list[tuple[int, int]]] = {}
    for pk, document, place in rows.values_list("pk", "document", "place"):
        documents.setdefault(document or pk, []).append((place or 0, pk))
    return [pk for segments in documents.values() for _place, pk in sorted(segments)]


def record_of(item: Item) -> ItemRecord:
    outputs = [
        OutputRecord(
            system,
            output.text,
            context=output.context,
            media=_on_disk(output.media),
            material=output.material,
            **produced,
        )
        for output in item.outputs.all()
        for system, produced in output.systems.items()
    ]
    return ItemRecord(
        item.key,
        outputs,
        source=item.source,
        references=item.references,
        context=item.context,
        document=item.document,
        media=_on_disk(item.media),
        tags=item.tags,
        material=item.material,
    )


def _on_disk(media: list[Media]) -> list[Media]:
    return [{**one, "location": str(media_path(one["location"]))} for one in media]
