"""A task before it is stored, and as the annotator's routes read it."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from string import ascii_lowercase
from typing import Any, TypedDict

from annotations.campaigns.models import Output
from annotations.collection.document_layout import Layout, keys_of
from annotations.collection.models import Unit
from annotations.database import marks, select
from evalhub.core.items import Screen, ShownOutput
from evalhub.core.kinds import Kind

# Their answers are given away at once, so they cannot be corrected.
KINDS_WITH_FEEDBACK = (Kind.TUTORIAL.value, Kind.QUALIFICATION.value)


class Control(TypedDict, total=False):
    """What makes a task other than real."""

    texts: dict[str, str]
    """Shown in place of its unit's outputs, by output id."""
    planted: dict[str, list[int]]
    """The start and end of the error in each degraded text, by output id."""
    screen: dict[str, Any]
    """For a task without a unit: the fields of a `Screen`."""
    item: str
    """For a task without a unit: its item in the export."""
    expected: dict[str, dict[str, Any]]
    """Known answers, by output key and criterion."""
    expected_spans: dict[str, dict[str, Any]]
    """The fields of `KnownSpans`, by output key."""


@dataclass
class PlannedTask:
    """A task that is about to join someone's queue."""

    kind: str
    unit_id: int | None
    outputs: list[int]
    """Their ids, in display order."""
    control: Control | None = None
    slot_id: int | None = None
    conflict: int | None = None
    layout: Layout | None = None


@dataclass(frozen=True)
class LoadedTask:
    """What never changes about a task. Threads share it: copy its screen to alter that."""

    id: int
    public_id: str
    kind: str
    unit_id: int | None
    control: Control | None
    screen: Screen


def load_tasks(annotator_id: int, condition: str, *parameters: Any) -> list[LoadedTask]:
    """One person's tasks `t` that meet an SQL condition, with their screens."""
    rows = select(
        f"""
        SELECT t.outputs, t.id, t.public_id, t.kind, t.unit_id, t.control, t.layout, u.stage,
            i.source, i."references", i.context, i.media, i.material
        FROM collection_task t
        LEFT JOIN collection_unit u ON u.id = t.unit_id
        LEFT JOIN campaigns_item i ON i.id = u.item_id
        WHERE t.annotator_id = %s AND {condition}""",
        annotator_id,
        *parameters,
    )
    orders = [json.loads(row[0]) for row in rows]
    outputs = _outputs([output_id for order in orders for output_id in order])
    return [
        _loaded(row[1:], [outputs[output_id] for output_id in order])
        for row, order in zip(rows, orders, strict=True)
    ]


def _outputs(ids: list[int]) -> dict[int, tuple[Any, ...]]:
    sql = "SELECT id, text, context, media, material FROM campaigns_output WHERE id IN"
    rows = select(f"{sql} ({marks(ids)})", *ids) if ids else []
    return {id_: (id_, text, *map(json.loads, rest)) for id_, text, *rest in rows}


def _loaded(row: Sequence[Any], outputs: Sequence[Sequence[Any]]) -> LoadedTask:
    task_id, public_id, kind, unit_id, control, layout, stage, source, *item = row
    control = control and json.loads(control)
    if unit_id is None:
        screen = own_screen(control)
    else:
        screen = screen_from((source, *map(json.loads, item)), outputs, stage, control)
        place_in_columns(screen, layout and json.loads(layout), [row[0] for row in outputs])
    return LoadedTask(task_id, public_id, kind, unit_id, control, screen)


def place_in_columns(screen: Screen, layout: Layout | None, order: Sequence[int]) -> None:
    if layout:
        screen.columns, screen.ends_document = keys_of(layout, order), layout["is_last"]


def own_screen(control: Control) -> Screen:
    fields = control["screen"]
    return Screen(**{**fields, "outputs": [ShownOutput(**one) for one in fields["outputs"]]})


def screen_of(
    unit: Unit, order: Sequence[int], outputs: Mapping[int, Output], control: Control | None = None
) -> Screen:
    item = unit.item
    return screen_from(
        (item.source, item.references, item.context, item.media, item.material),
        [(o.pk, o.text, o.context, o.media, o.material) for o in map(outputs.__getitem__, order)],
        unit.stage,
        control,
    )


def screen_from(
    item: Sequence[Any], outputs: Sequence[Sequence[Any]], stage: int, control: Control | None
) -> Screen:
    """From an item's columns and those of its outputs, as `load_tasks` selects them."""
    source, references, context, media, material = item
    texts = (control or {}).get("texts", {})
    shown = [
        ShownOutput(key, texts.get(str(id_), text), own_media, own_material)
        for key, (id_, text, _context, own_media, own_material) in zip(
            ascii_lowercase, outputs, strict=False
        )
    ]
    # Outputs that share a screen have no context of their own.
    context = [*context, *outputs[0][2]]
    if stage == Unit.Stage.PREPARING:
        # Its own answer has been added to the item since, and would make it look like the next.
        material = {name: value for name, value in material.items() if name != "content_units"}
    reference = references[0] if references else None
    return Screen(shown, source, reference, context, media, material)
