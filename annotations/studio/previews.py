"""Tasks to look at, from a stored campaign or from files that are not imported yet."""

import base64
import mimetypes
import tempfile
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace
from itertools import islice, takewhile
from pathlib import Path
from string import ascii_lowercase
from typing import Any

from django.utils.translation import gettext as _

from annotations.campaigns.media import media_path
from annotations.campaigns.models import Campaign
from annotations.collection.preview import preview_task
from annotations.collection.work import media_of
from annotations.studio.uploads import Upload
from evalhub.core.items import ItemRecord, Screen, ShownOutput
from evalhub.errors import InputError
from evalhub.formats import limits
from evalhub.formats.campaign_file import CampaignFile
from evalhub.formats.campaign_reading import read_campaign_file
from evalhub.formats.items import read_items
from evalhub.protocols import Protocol, example_path, presets

# Tables are joined whole before their first item is known, and a preview must be quick.
_MOST_BYTES_READ = 4 * limits.MEGABYTE
_MOST_MEDIA_BYTES = 20 * limits.MEGABYTE


def _embedded(path: Path) -> str:
    """Media go inside the page, so that a preview needs no address of its own for them."""
    content = path.read_bytes() if path.stat().st_size <= _MOST_MEDIA_BYTES else b""
    return f"data:{mimetypes.guess_type(path)[0]};base64,{base64.b64encode(content).decode()}"


def stored_task(campaign: Campaign, number: int) -> dict[str, Any]:
    return preview_task(campaign, lambda name: _embedded(media_path(name)), number - 1)


def first_task(spec: CampaignFile, upload: Upload) -> tuple[Campaign, dict[str, Any]]:
    """An unsaved campaign and its first task: on the uploaded texts, or else on an example's.

    An example stands in for texts that do not fit the protocol, but not for unreadable files.
    """
    protocol = spec.build_protocol()
    for texts, folder in _sources(spec, upload):
        if task := _first_task(protocol, texts, folder):
            settings, asked = texts.model_dump(mode="json"), protocol.model_dump(mode="json")
            return Campaign(title=texts.name, settings=settings, protocol_settings=asked), task
    raise InputError(_("These questions do not fit the texts."))


def _sources(spec: CampaignFile, upload: Upload) -> Iterator[tuple[CampaignFile, Path]]:
    texts = (path for path in upload.files.glob("*") if path.suffix != ".zip")
    has_outputs = spec.data.has_outputs or spec.build_protocol().blank
    has_texts = has_outputs and upload.notes.get("files")
    if has_texts and sum(path.stat().st_size for path in texts) <= _MOST_BYTES_READ:
        yield spec, upload.files
    if spec.protocol in [preset.name for preset in presets()]:
        path = example_path(str(spec.protocol))
        example = read_campaign_file(path)[0]
        own = {
            key: getattr(example, key) for key in ("data", "language", "source_language", "bots")
        }
        yield spec.model_copy(update={**own, "name": _("Example texts"), "pair": ""}), path.parent


def _first_task(protocol: Protocol, spec: CampaignFile, folder: Path) -> dict[str, Any] | None:
    with tempfile.TemporaryDirectory() as scratch:
        items = read_items(spec, folder, confined=True, scratch=Path(scratch))
        for item in items:
            try:
                protocol.check_item(item)
            except InputError:
                return None
            if protocol.shows_documents:
                return _first_document(protocol, item, items)
            if task := task_of(protocol, item):
                return task
    return None


def _first_document(
    protocol: Protocol, first: ItemRecord, rest: Iterator[ItemRecord]
) -> dict[str, Any]:
    same = takewhile(lambda item: first.document and item.document == first.document, rest)
    items = [first, *islice(same, protocol.segments_per_screen - 1)]
    systems = [output.system for output in first.outputs[: protocol.outputs_per_screen]]
    segments = []
    for number, item in enumerate(items, 1):
        own = {one.system: replace(one, context=[]) for one in item.outputs}
        shown = replace(item, outputs=[own[name] for name in systems if name in own])
        if screen := _screen(protocol, deepcopy(shown)):
            keys = {output.text: output.key for output in screen.outputs}
            screen.columns = [keys[own[name].text] if name in own else "" for name in systems]
            screen.ends_document = number == len(items)
            segments.append(_presented(protocol, screen) | {"id": str(number), "number": number})
    about = {"id": "preview", "part": 1, "parts": 1, "columns": len(systems)}
    return segments[0] | {"document": about | {"segments": segments}}


def task_of(protocol: Protocol, item: ItemRecord) -> dict[str, Any] | None:
    """None if the item has too few outputs to fill a screen."""
    screen = _screen(protocol, deepcopy(item))
    return _presented(protocol, screen) if screen else None


def _presented(protocol: Protocol, screen: Screen) -> dict[str, Any]:
    for media in media_of(screen):
        media["location"] = _embedded(Path(media["location"]))
    return {"id": "preview", **protocol.present(screen)}


def _screen(protocol: Protocol, item: ItemRecord) -> Screen | None:
    if texts := protocol.first_stage(item):
        return Screen(list(map(ShownOutput, ascii_lowercase, texts)), item.source)
    distinct = {(one.text, str(one.media)): one for one in reversed(item.outputs)}
    outputs = list(reversed(distinct.values()))[: protocol.outputs_per_screen]
    if len(outputs) < protocol.min_outputs_per_screen:
        return None
    return Screen(
        [
            ShownOutput(key, one.text, one.media, one.material)
            for key, one in zip(ascii_lowercase, outputs, strict=False)
        ],
        item.source,
        next(iter(item.references), None),
        [*item.context, *outputs[0].context],
        item.media,
        item.material,
    )
