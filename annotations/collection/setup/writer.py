"""Stores a batch of changes to items, with their outputs, units and slots."""

import json
import math
from collections import defaultdict
from itertools import zip_longest
from typing import Any

from django.db import connection
from django.db.models import Max, Min

from annotations.campaigns.media import store_media
from annotations.campaigns.models import Campaign, Item, Output
from annotations.collection import slots
from annotations.collection.document_layout import Cell, Layout
from annotations.collection.models import Task, Unit
from annotations.collection.reservations import reservation_of
from annotations.collection.setup.changes import Digests, ItemChange, Placement
from annotations.collection.setup.drafts import ItemDraft, OutputDraft
from annotations.collection.throttle import are_at_work
from annotations.database import batches, insert, writing_in_bulk
from evalhub.core.kinds import Kind
from evalhub.planning.units import seeded_number

# While annotators are at work, a transaction takes about so many items and screens.
ROWS_AT_ONCE = {"sqlite": 30, "postgresql": 300}
# A writer that SQLite turns away sleeps about as long again, so the pause must outlast that.
PAUSE_BESIDE_ANNOTATORS = 2
_encode = json.JSONEncoder(ensure_ascii=False).encode
_EMPTY: dict[type, str] = {list: "[]", dict: "{}"}


def last_task() -> int:
    return Task.objects.aggregate(last=Max("pk"))["last"] or 0


def write_changes(campaign: Campaign, changes: list[ItemChange], after_task: int) -> None:
    """`after_task` is the `last_task` before the whole change, of which this is one batch."""
    for change in changes:
        for name, source in change.draft.files.items() if change.draft else ():
            store_media(source, name)
    size, pause = len(changes), 0
    if changes and are_at_work(1):
        rows = sum(1 + len([*one.new_screens, *one.withdrawn, *one.kept]) for one in changes)
        size = math.ceil(size * ROWS_AT_ONCE[connection.vendor] / rows)
        pause = PAUSE_BESIDE_ANNOTATORS
    for part in batches(changes, size):
        with writing_in_bulk(pause):
            _write(campaign, part, after_task)


def _write(campaign: Campaign, changes: list[ItemChange], after_task: int) -> None:
    drafted = [(change, change.draft) for change in changes if change.draft]
    slots.lock_pool(campaign)
    _withdraw(campaign, changes)
    item_ids = _write_items(campaign, drafted)
    output_ids = _write_outputs(drafted, item_ids)
    late = _lateness([change.item for change, _ in drafted if change.item], after_task)
    units: list[dict[str, Any]] = [
        unit | {"after_task": late.get(unit["item_id"], 0)}
        for change, draft in drafted
        for unit in _new_units(campaign, change, draft, item_ids[draft.key], output_ids)
    ]
    unit_ids = insert("collection_unit", [_as_row(unit) for unit in units])
    by_stage = defaultdict(list)
    for unit_id, fields in zip(unit_ids, units, strict=True):
        by_stage[fields["stage"], fields["locked"]].append(unit_id)
    for (stage, locked), ids in by_stage.items():
        slots.open_new(campaign, ids, slots.slots_wanted(campaign, stage, locked))
    for change, draft in drafted:
        for unit, digests in change.kept:
            placed = _placed(change.kept_placements.get(unit.pk), unit.item_id, output_ids)
            block = {"block": block_of(campaign, draft)} if placed else {}
            back = {"after_task": late.get(unit.item_id, 0)} if unit.withdrawn else {}
            _keep_unit(campaign, unit, draft, digests, output_ids, placed | block | back)


def _lateness(items: list[Item], after_task: int) -> dict[int, int]:
    """The `after_task` of the items that were begun, here or in a campaign that was reused."""
    late = {item.pk: after_task for item in items if any(u.after_task for u in item.units.all())}
    tasks = Task.objects.filter(unit__item__in=items, kind=Kind.REAL)
    firsts, now = tasks.values_list("unit__item").annotate(Min("pk")), last_task()
    # People work on during a change, and begin items that it has yet to reach.
    return late | {item: after_task if first <= after_task else now for item, first in firsts}


def _as_row(fields: dict[str, Any]) -> dict[str, Any]:
    return {
        name: (_encode(value) if value else _EMPTY[type(value)]) if type(value) in _EMPTY else value
        for name, value in fields.items()
    }


def _withdraw(campaign: Campaign, changes: list[ItemChange]) -> None:
    if items := [change.replaced.pk for change in changes if change.replaced]:
        Item.objects.filter(pk__in=items).update(withdrawn=True)
    if units := [unit.pk for change in changes for unit in change.withdrawn]:
        Unit.objects.filter(pk__in=units).update(withdrawn=True)
        slots.resize(campaign, dict.fromkeys(units, 0))


def _write_items(campaign: Campaign, drafted: list[tuple[ItemChange, ItemDraft]]) -> dict[str, int]:
    ids, rows = {}, []
    for change, draft in drafted:
        if item := change.item:
            ids[draft.key] = item.pk
            unseen = {name: draft.fields[name] for name in ("references", "document", "tags")}
            unseen |= {"withdrawn": False, "place": draft.fields.get("place")}
            if any(getattr(item, name) != value for name, value in unseen.items()):
                Item.objects.filter(pk=item.pk).update(**unseen)
        else:
            names = {"campaign_id": campaign.pk, "key": draft.key, "digest": draft.digest}
            rows.append(_as_row(names | draft.fields))
    return ids | dict(
        zip((row["key"] for row in rows), insert("campaigns_item", rows), strict=True)
    )


def _write_outputs(
    drafted: list[tuple[ItemChange, ItemDraft]], item_ids: dict[str, int]
) -> dict[tuple[int, str], int]:
    ids, rows = {}, []
    for change, draft in drafted:
        item_id = item_ids[draft.key]
        for output in change.item.outputs.all() if change.item else ():
            ids[item_id, output.digest] = output.pk
            _set_systems(output, draft.outputs.get(output.digest, OutputDraft("")).systems)
        rows += [
            _as_row({"item_id": item_id, "digest": digest, "former_systems": [], **vars(output)})
            for digest, output in (draft.first_stage | draft.outputs).items()
            if (item_id, digest) not in ids
        ]
    names = ((row["item_id"], row["digest"]) for row in rows)
    return ids | dict(zip(names, insert("campaigns_output", rows), strict=True))


def _set_systems(output: Output, systems: dict[str, Any]) -> None:
    if output.systems != systems:
        former = sorted({*output.former_systems, *output.systems} - set(systems))
        Output.objects.filter(pk=output.pk).update(systems=systems, former_systems=former)


def block_of(campaign: Campaign, draft: ItemDraft) -> int:
    document = draft.fields["document"]
    place = ("document", document) if document else ("item", draft.key)
    return seeded_number(campaign.spec.seed, *place)


def _new_units(
    campaign: Campaign,
    change: ItemChange,
    draft: ItemDraft,
    item_id: int,
    output_ids: dict[tuple[int, str], int],
) -> list[dict[str, Any]]:
    protocol = campaign.protocol
    prepared = change.item is not None and change.item.material != draft.fields["material"]
    common = {
        "item_id": item_id,
        "block": block_of(campaign, draft),
        "conflict": item_id if protocol.second_look == "forbidden" else None,
    }
    screens = [(digests, Unit.Stage.JUDGING) for digests in change.new_screens]
    if draft.first_stage and change.item is None:
        screens.append((tuple(draft.first_stage), Unit.Stage.PREPARING))
    return [
        {
            **common,
            **_showing(campaign, draft, digests, [output_ids[item_id, one] for one in digests]),
            **_placed(placement, item_id, output_ids),
            "stage": stage.value,
            "locked": bool(stage and draft.first_stage and not prepared),
        }
        for (digests, stage), placement in zip_longest(screens, change.new_placements)
    ]


def _placed(
    placement: Placement | None, item_id: int, output_ids: dict[tuple[int, str], int]
) -> dict[str, Any]:
    """What a unit has on a document's screen. Its systems are only those of its own lineup."""
    if placement is None:
        return {}
    columns = [
        Cell(
            output=output_ids[item_id, column.digest] if column.digest else None,
            systems=column.systems,
            whole=column.whole,
        )
        for column in placement.columns
    ]
    return {
        "run": placement.run,
        "systems": sorted(name for cell in columns if cell["output"] for name in cell["systems"]),
        "layout": Layout(columns=columns, parts=placement.parts, is_last=placement.is_last),
    }


def _showing(
    campaign: Campaign, draft: ItemDraft, digests: Digests, ids: list[int]
) -> dict[str, Any]:
    outputs = [draft.outputs[digest] for digest in digests if digest in draft.outputs]
    systems = sorted(name for output in outputs for name in output.systems)
    in_one_run = draft.fields["document"] and len(digests) > 1
    return {
        "outputs": sorted(ids),
        "systems": systems,
        "run": 0 if in_one_run else seeded_number(campaign.spec.seed, *systems),
        "reserved": reservation_of(campaign.spec, draft.key, draft.fields["tags"]),
    }


def _keep_unit(
    campaign: Campaign,
    unit: Unit,
    draft: ItemDraft,
    digests: Digests,
    output_ids: dict[tuple[int, str], int],
    placed: dict[str, Any],
) -> None:
    ids = [output_ids[unit.item_id, digest] for digest in digests]
    fields = {**_showing(campaign, draft, digests, ids), **placed, "withdrawn": False}
    if any(getattr(unit, name) != value for name, value in fields.items()):
        Unit.objects.filter(pk=unit.pk).update(**fields)
    if unit.withdrawn:
        answered = unit.tasks.filter(kind=Kind.REAL, state=Task.State.ANSWERED)
        answers = answered.filter(annotator__excluded=False).update(surplus=True)
        wanted = slots.slots_wanted(campaign, unit.stage, unit.locked) + unit.extra_slots
        slots.resize(campaign, {unit.pk: max(wanted, answers) if campaign.spec.goal else wanted})
