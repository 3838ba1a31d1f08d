"""A task before it is stored, and as the annotator's routes read it."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from string import ascii_lowercase
from typing import Any, TypedDict

from annotations.campaigns.models import Output
from annotations.collection.models import Unit
from annotations.database import marks, select
from evalhub.items import Screen, ShownOutput

# Their answers are given away at once, so they cannot be corrected.
KINDS_WITH_FEEDBACK = ("tutorial", "qualification")


class Control(TypedDict, total=False):
    """What makes a task other than real."""

    texts: dict[str, str]
    """Shown in place of its unit's outputs, by output id."""
    screen: dict[str, Any]
    """For a task without a unit: the fields of a `Screen`."""
    item: str
    """For a task without a unit: its item in the export."""
    expected: dict[str, dict[str, Any]]
    """Known answers, by output key and criterion."""


@dataclass
class Planned:
    """A task that is about to join someone's queue."""

    kind: str
    unit_id: int | None
    outputs: list[int]
    """Their ids, in display order."""
    control: Control | None = None
    slot_id: int | None = None
    conflict: int | None = None


@dataclass
class LoadedTask:
    id: int
    public_id: str
    kind: str
    state: str
    unit_id: int | None
    withdrawn: bool
    revision: int | None
    draft: dict[str, Any] | None
    control: Control | None
    screen: Screen


def load_tasks(annotator_id: int, condition: str, *parameters: Any) -> list[LoadedTask]:
    """One person's tasks `t` that meet an SQL condition, with their screens."""
    rows = select(
        f"""
        SELECT t.id, t.public_id, t.kind, t.state, t.unit_id, u.withdrawn, t.revision, t.draft,
            t.control, t.outputs, u.stage, i.source, i."references", i.context, i.media, i.material
        FROM collection_task t
        LEFT JOIN collection_unit u ON u.id = t.unit_id
        LEFT JOIN campaigns_item i ON i.id = u.item_id
        WHERE t.annotator_id = %s AND {condition}""",
        annotator_id,
        *parameters,
    )
    return [_loaded(row) for row in rows]


def _loaded(row: Sequence[Any]) -> LoadedTask:
    task_id, public_id, kind, state, unit_id, withdrawn, revision, draft, control = row[:9]
    draft, control = draft and json.loads(draft), control and json.loads(control)
    if unit_id is None:
        screen = own_screen(control)
    else:
        ids, stage, source, *item = row[9:]
        ids = json.loads(ids)
        found = select(
            f"SELECT id, text, context, media, material FROM campaigns_output "
            f"WHERE id IN ({marks(ids)})",
            *ids,
        )
        by_id = {id_: (id_, text, *map(json.loads, rest)) for id_, text, *rest in found}
        outputs = [by_id[id_] for id_ in ids]
        screen = _screen((source, *map(json.loads, item)), outputs, stage, control)
    return LoadedTask(
        task_id, public_id, kind, state, unit_id, bool(withdrawn), revision, draft, control, screen
    )


def own_screen(control: Control) -> Screen:
    fields = control["screen"]
    return Screen(**{**fields, "outputs": [ShownOutput(**one) for one in fields["outputs"]]})


def screen_of(
    unit: Unit, order: Sequence[int], outputs: Mapping[int, Output], control: Control | None = None
) -> Screen:
    item = unit.item
    return _screen(
        (item.source, item.references, item.context, item.media, item.material),
        [(o.pk, o.text, o.context, o.media, o.material) for o in map(outputs.__getitem__, order)],
        unit.stage,
        control,
    )


def _screen(
    item: Sequence[Any], outputs: Sequence[Sequence[Any]], stage: int, control: Control | None
) -> Screen:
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
    reference = references[0] if references else None
    return Screen(shown, source, reference, context, media, material, stage)
