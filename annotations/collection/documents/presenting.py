"""The part of a document that is on someone's screen, among the rest of that document."""

import json
from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile
from typing import Any, NamedTuple

from annotations.campaigns.models import Campaign
from annotations.collection.document_layout import PARTS, Layout
from annotations.database import select

CONTEXT_SEGMENTS = 100
_NEIGHBOURS = ("before", "after")

Segment = dict[str, Any]


class Place(NamedTuple):
    """Where a segment is. An example that a researcher wrote is nowhere."""

    layout: Layout | None
    run: int | None
    document: str | None
    place: int | None


class OnScreen(NamedTuple):
    id: int
    public_id: str
    unwanted: bool
    draft: dict[str, Any] | None
    draft_edited_at: float | None
    at: Place


def on_screen(annotator_id: int) -> list[OnScreen]:
    """The tasks at the head of the queue that are shown together."""
    rows = select(
        """
        SELECT t.id, t.public_id, u.withdrawn OR t.surplus, t.draft, t.draft_edited_at,
            t.layout, u.run, i.document, i.place
        FROM collection_task t LEFT JOIN collection_unit u ON u.id = t.unit_id
        LEFT JOIN campaigns_item i ON i.id = u.item_id
        WHERE t.annotator_id = %s AND t.state = 'held' ORDER BY t.place""",
        annotator_id,
    )
    queue = [
        OnScreen(
            pk,
            public_id,
            bool(spare) and draft is None,
            draft and json.loads(draft),
            edited_at,
            Place(layout and json.loads(layout), *where),
        )
        for pk, public_id, spare, draft, edited_at, layout, *where in rows
    ]
    return list(takewhile(lambda task: screen_id(task) == screen_id(queue[0]), queue))


def screen_id(task: OnScreen) -> str:
    return task.at.layout["screen"] if task.at.layout else task.public_id


def skipped_control_texts(annotator_id: int, screen: str) -> dict[str, str]:
    """By output id. A control would give itself away if it turned into the real text."""
    rows = select(
        "SELECT layout, control FROM collection_task WHERE annotator_id = %s "
        "AND state = 'skipped' AND control IS NOT NULL AND layout IS NOT NULL",
        annotator_id,
    )
    own = (control for layout, control in rows if json.loads(layout)["screen"] == screen)
    return {pk: text for one in own for pk, text in json.loads(one).get("texts", {}).items()}


def document_of(
    campaign: Campaign,
    name: str,
    tasks: Sequence[tuple[Place, dict[str, Any]]],
    altered: Mapping[str, str] | None = None,
) -> dict[str, Any]:
    """Each segment is a task as the work routes give it, or else texts to read."""
    first = tasks[0][0]
    if first.layout is None:
        return example_document(tasks[0][1]) | {"id": name}
    segments = _texts_around(campaign, first.layout, [at for at, _task in tasks], altered or {})
    # An item that has been replaced keeps the place that another has taken since.
    taken = {at.place for at, _task in tasks}
    rows = [(place, segment) for place, segment in segments.items() if place not in taken]
    rows += [(at.place or 0, _without_neighbours(task)) for at, task in tasks]
    return {
        "id": name,
        "part": (first.run or 0) % PARTS + 1,
        "parts": first.layout["parts"],
        "columns": len(first.layout["columns"]),
        "segments": [{"number": n + 1, **one} for n, one in sorted(rows, key=lambda row: row[0])],
    }


def example_document(task: dict[str, Any]) -> dict[str, Any]:
    """One segment, between the neighbours that were written for it."""
    keys = [output["key"] for output in task["outputs"]]
    before, after = (
        [
            {"source": turn["source"], "texts": [turn["text"] or None] * len(keys)}
            for turn in task["context"]
            if turn["role"] == role
        ]
        for role in _NEIGHBOURS
    )
    segments = [*before, _without_neighbours(task) | {"lineup": keys}, *after]
    numbered = [{"number": number, **one} for number, one in enumerate(segments, 1)]
    return {"id": task["id"], "part": 1, "parts": 1, "columns": len(keys), "segments": numbered}


def _without_neighbours(task: dict[str, Any]) -> Segment:
    return task | {"context": [turn for turn in task["context"] if turn["role"] not in _NEIGHBOURS]}


def _texts_around(
    campaign: Campaign, layout: Layout, shown: Sequence[Place], altered: Mapping[str, str]
) -> dict[int, Segment]:
    if not shown[0].document:
        return {}
    places = [at.place or 0 for at in shown]
    rows = select(
        f"""
        SELECT i.place, i.source, o.id, o.text, o.systems
        FROM campaigns_item i JOIN campaigns_output o ON o.item_id = i.id
        WHERE i.campaign_id = %s AND i.document = %s AND i.place BETWEEN %s AND %s
            AND NOT i.withdrawn AND i.place NOT IN ({", ".join(map(str, places))})""",
        campaign.pk,
        shown[0].document,
        min(places) - CONTEXT_SEGMENTS,
        max(places) + CONTEXT_SEGMENTS,
    )
    sources: dict[int, str] = {}
    texts: dict[int, dict[str, str]] = {}
    for place, source, output_id, text, systems in rows:
        sources[place] = source if "source" in campaign.protocol.show else ""
        read = altered.get(str(output_id), text)
        texts.setdefault(place, {}).update(dict.fromkeys(json.loads(systems), read))
    return {
        place: {
            "source": sources[place],
            "texts": [_text_of(cell["systems"], own) for cell in layout["columns"]],
        }
        for place, own in texts.items()
    }


def _text_of(systems: Iterable[str], texts: Mapping[str, str]) -> str | None:
    return next((texts[system] for system in systems if system in texts), None)
