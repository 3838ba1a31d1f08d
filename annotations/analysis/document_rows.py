"""What the export says of a judgment beyond its value: its place on a document's screen, and
whether its marks found errors whose place is known."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from annotations.analysis.stored_rows import StoredJudgment
from annotations.collection.tasks import Control
from evalhub.core.kinds import Kind
from evalhub.protocols import Measurement
from evalhub.protocols.documents import WHOLE_DOCUMENT
from evalhub.protocols.known_spans import KnownSpans, marks_planted_error

Row = dict[str, Any]


def columns_by_system(judgment: StoredJudgment, output_id: int) -> dict[str, int | None] | None:
    """The systems that a judgment of this output may count for, each with its column.

    Another lineup may hold the same text, but in another document, and judges it there. None
    where screens do not show documents.
    """
    now = judgment.unit and judgment.unit.layout
    if not now:
        return None
    shown = (judgment.layout or now)["columns"]
    own = [column for column, cell in enumerate(shown) if cell["output"] == output_id]
    systems = {system for cell in [*shown, *now["columns"]] for system in cell["systems"]}
    columns: dict[str, int | None] = dict.fromkeys(systems, own[0] if own else None)
    columns.update((system, column) for column in own for system in shown[column]["systems"])
    return columns


def whole_document_subjects(
    judgment: StoredJudgment, column: int, tags: Mapping[str, str]
) -> Iterator[Row]:
    """Who an answer about a column's whole document counts for: whoever has that text now.

    A control's is of no real document.
    """
    unit = judgment.unit
    if not (unit and unit.layout and judgment.layout) or judgment.kind != Kind.REAL:
        return
    item, shown = unit.item, judgment.layout["columns"][column]
    name = f"{WHOLE_DOCUMENT}{item.document or item.key}"
    same = (cell["systems"] for cell in unit.layout["columns"] if cell["whole"] == shown["whole"])
    current: list[str] = next(same, [])
    systems = list(dict.fromkeys([*current, *shown["systems"]]))
    for system in systems:
        about: Row = {"item": name, "system": system, "output": f"{name}/{shown['whole']}", **tags}
        about |= {"document": item.document or None, "kind": judgment.kind, "position": column}
        yield about | ({"withdrawn": True} if unit.withdrawn or system not in current else {})


def span_checks(control: Control, measured: Measurement, output_id: int | None) -> Row:
    """`expected_spans` or `planted`, and `spans_right`."""
    known = control.get("expected_spans", {}).get(measured.key)
    planted = control.get("planted", {}).get(str(output_id))
    if "spans" not in measured.extra or not (known or planted):
        return {}
    spans = json.loads(measured.extra["spans"])
    if planted:
        is_right = marks_planted_error(spans, *planted)
        return {"planted": "{}..{}".format(*planted), "spans_right": int(is_right)}
    is_right = KnownSpans.model_validate(known).is_met_by(spans)
    return {"expected_spans": json.dumps(known, ensure_ascii=False), "spans_right": int(is_right)}
