"""Judgments and what they refer to, read in bulk. Models take longer to build than to export.

Equal JSON is parsed once a page, so these share their lists and dictionaries: never change them.
"""

import json
from collections.abc import Collection, Iterator
from datetime import UTC, datetime
from typing import Any, NamedTuple

from annotations.campaigns.models import Campaign
from annotations.collection.document_layout import Layout
from annotations.collection.tasks import Control
from annotations.database import batches, numbers, select
from evalhub.core.items import Media, Turn

PAGE = 500


class StoredItem(NamedTuple):
    pk: int
    key: str
    document: str
    source: str
    tags: dict[str, str]
    references: list[str]
    context: list[Turn]
    media: list[Media]
    material: dict[str, Any]


class StoredOutput(NamedTuple):
    pk: int
    item_id: int
    text: str
    context: list[Turn]
    media: list[Media]
    material: dict[str, Any]
    systems: dict[str, dict[str, Any]]
    former_systems: list[str]


class StoredUnit(NamedTuple):
    pk: int
    item: StoredItem
    stage: int
    withdrawn: bool
    layout: Layout | None


class StoredJudgment(NamedTuple):
    """With the fields of its task."""

    pk: int
    revision: int
    seconds: float
    pasted: bool
    instructions_version: int
    task_id: int
    public_id: str
    annotator_id: int
    kind: str
    latest_revision: int
    surplus: bool
    time: datetime
    answers_json: str
    outputs: list[StoredOutput]
    """In display order."""
    control: Control
    layout: Layout | None
    unit: StoredUnit | None


class _Parsed(dict[str | None, Any]):
    def __missing__(self, text: str | None) -> Any:
        self[text] = value = text and json.loads(text)
        return value


def stored_judgments(ids: Collection[int]) -> list[StoredJudgment]:
    """By ascending id."""
    rows = select(
        f"""
        SELECT j.id, j.revision, j.seconds, j.pasted, j.instructions_version,
            t.id, t.public_id, t.annotator_id, t.kind, t.revision, t.surplus,
            j.time, j.answers, t.outputs, t.control, t.layout,
            u.id, u.stage, u.withdrawn, u.layout, u.item_id
        FROM collection_judgment j
        JOIN collection_task t ON t.id = j.task_id
        LEFT JOIN collection_unit u ON u.id = t.unit_id
        WHERE j.id IN ({numbers(ids)}) ORDER BY j.id"""
    )
    parsed = _Parsed()
    orders = json.loads(f"[{','.join([row[13] for row in rows])}]")
    items = _items({row[-1] for row in rows} - {None})
    outputs = _outputs("id", {pk for order in orders for pk in order})
    judgments = []
    for row, order in zip(rows, orders, strict=True):
        time, answers, _, control, layout, unit_id, stage, withdrawn, columns, item_id = row[11:]
        unit = unit_id and StoredUnit(unit_id, items[item_id], stage, withdrawn, parsed[columns])
        task = [outputs[pk] for pk in order], parsed[control] or {}, parsed[layout], unit
        time = datetime.combine(time, time.time(), UTC)  # SQLite's has no zone.
        judgments.append(StoredJudgment._make((*row[:11], time, answers, *task)))
    return judgments


def current_outputs(campaign: Campaign) -> Iterator[list[tuple[StoredItem, StoredOutput]]]:
    """Those of the items that are not withdrawn, a page at a time."""
    current = campaign.items.filter(withdrawn=False).values_list("pk", flat=True)
    for ids in batches(sorted(current), PAGE):
        items = _items(ids)
        yield [(items[one.item_id], one) for one in _outputs("item_id", ids).values()]


def _items(ids: Collection[int]) -> dict[int, StoredItem]:
    columns = 'id, "key", document, source, tags, "references", context, media, material'
    parse = _Parsed().__getitem__
    return {
        row[0]: StoredItem._make((*row[:4], *map(parse, row[4:])))
        for row in _rows(columns, "campaigns_item", "id", ids)
    }


def _outputs(by: str, ids: Collection[int]) -> dict[int, StoredOutput]:
    columns = "id, item_id, text, context, media, material, systems, former_systems"
    parse = _Parsed().__getitem__
    return {
        row[0]: StoredOutput._make((*row[:3], *map(parse, row[3:])))
        for row in _rows(columns, "campaigns_output", by, ids)
    }


def _rows(columns: str, table: str, by: str, ids: Collection[int]) -> list[tuple[Any, ...]]:
    sql = f"SELECT {columns} FROM {table} WHERE {by} IN ({numbers(ids)}) ORDER BY id"
    return select(sql) if ids else []
