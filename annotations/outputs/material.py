"""What raters saw, as the tasks that the annotator's page lays out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from string import ascii_lowercase
from typing import Any

from django.db.models import Q, QuerySet
from django.http import Http404
from django.utils.translation import gettext as _

from annotations.campaigns.models import Campaign, Output
from annotations.outputs.found import FoundOutput
from annotations.outputs.sources import Source
from annotations.outputs.transcripts import turns_in
from annotations.quality.adjudication import screen_with
from evalhub.core.items import Screen, ShownOutput, Turn
from evalhub.protocols import Protocol, load_protocol
from evalhub.protocols.catalogue import PLAIN_PRESET
from evalhub.protocols.material import read_material

_REACH = 3
"""Segments on each side. A link leads to the whole document."""


@dataclass
class Material:
    """One card's. Outputs share a task unless each has a context of its own, as in a document."""

    screens: list[Screen]
    """One for each output, alone."""
    shared: dict[str, Any] | None = None
    own: list[dict[str, Any]] = field(default_factory=list)
    goal: str = ""
    """What the rater of a chat was to achieve."""
    unseen: list[tuple[str, str]] = field(default_factory=list)
    """Labelled texts of the item that the tasks do not hold."""


class Presenter:
    """For the outputs of one page, with one query, or two where screens show documents."""

    def __init__(self, source: Source, outputs: Iterable[FoundOutput], address: str):
        campaign = source.campaign
        self.protocol: Protocol = campaign.protocol if campaign else load_protocol(PLAIN_PRESET)
        self.stored: dict[int | None, Output] = {}
        if campaign:
            stored = Output.objects.filter(item__campaign=campaign).select_related("item")
            self.stored.update(stored.in_bulk([one.stored for one in outputs]))
            if self.protocol.shows_documents:
                _add_neighbours(list(self.stored.values()), stored)
        for output in self.stored.values():
            source.prepare(output)
            for number, media in enumerate(_media_of(output)):
                media["location"] = f"{address}?media={output.pk}-{number}"

    def material(self, outputs: Sequence[FoundOutput]) -> Material:
        screens = list(map(self._screen, outputs))
        material = Material(screens, goal=read_material(screens[0].material).goal)
        if any(one.context != screens[0].context for one in screens) or self._are_chats(outputs):
            material.own = list(map(self._task, screens))
        else:
            material.shared = self._task(self._together(outputs))
        material.unseen = self._unseen(outputs[0], material.shared or material.own[0])
        return material

    def _are_chats(self, outputs: Sequence[FoundOutput]) -> bool:
        return bool(self.protocol.chat) or any(map(_transcript, outputs))

    def _together(self, outputs: Sequence[FoundOutput]) -> Screen:
        if all(one.stored in self.stored for one in outputs):
            return screen_with(*(self.stored[one.stored] for one in outputs))
        texts = zip(ascii_lowercase, outputs, strict=False)
        return Screen([ShownOutput(key, one.text) for key, one in texts], outputs[0].source)

    def _screen(self, output: FoundOutput) -> Screen:
        screen = self._together([output])
        if transcript := _transcript(output):
            screen.context = turns_in(transcript)
        return screen

    def _task(self, screen: Screen) -> dict[str, Any]:
        task = self.protocol.present(screen)
        if not (self.stored or any(one.text for one in screen.outputs)):
            task["blank"] = True  # A file without texts does not say that they were empty.
        # Without these, a finished chat is drawn as any dialogue is, and outputs as outputs.
        return {name: value for name, value in task.items() if name not in ("chat", "stage")}

    def _unseen(self, output: FoundOutput, task: dict[str, Any]) -> list[tuple[str, str]]:
        if output.stored not in self.stored:
            return []
        item = self.stored[output.stored].item
        seen = {task["source"], task["reference"], *(turn["text"] for turn in task["context"])}
        texts = [
            (_("Source"), item.source),
            *((_("Reference"), text) for text in item.references),
        ]
        return [(label, text) for label, text in texts if text.strip() and text not in seen]


def _add_neighbours(outputs: Sequence[Output], all_outputs: QuerySet[Output]) -> None:
    """Where a screen shows a document, no output stores its system's segments around it."""
    placed = [(one, place) for one in outputs if (place := one.item.place) is not None]
    near = Q(pk__in=[])
    for document, place in {(one.item.document, place) for one, place in placed}:
        near |= Q(item__document=document, item__place__range=(place - _REACH, place + _REACH))
    rows = all_outputs.filter(near, item__withdrawn=False).order_by("item__place")
    around: list[Any] = list(
        rows.values_list("item__document", "item__place", "item__source", "text", "systems")
    )
    for output, own in placed:
        item, system = output.item, min(output.systems, default="")
        item.context = [one for one in item.context if one["role"] not in ("before", "after")]
        output.context = [
            Turn(role="before" if place < own else "after", text=text, source=source)
            for document, place, source, text, systems in around
            if document == item.document and 0 < abs(place - own) <= _REACH and system in systems
        ]


def _transcript(output: FoundOutput) -> str:
    return next(
        (one.extra["transcript"] for one in output.answers if "transcript" in one.extra), ""
    )


def _media_of(output: Output) -> list[Any]:
    return [*output.item.media, *output.media]


def media_name(campaign: Campaign | None, place: str) -> str:
    """The stored name of what `?media=OUTPUT-NUMBER` stands for."""
    output_id, _dash, number = place.partition("-")
    if campaign and all(one.isdecimal() and len(one) < 19 for one in (output_id, number)):
        output = Output.objects.filter(item__campaign=campaign, pk=int(output_id)).first()
        if output and int(number) < len(_media_of(output)):
            return _media_of(output)[int(number)]["location"]
    raise Http404
