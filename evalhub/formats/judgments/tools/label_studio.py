"""Label Studio's exports: full JSON, and the tables that CSV, TSV and JSON-MIN give."""

from collections import Counter
from itertools import islice
from typing import Any

from evalhub.core.phrases import phrase
from evalhub.formats.cells import as_text
from evalhub.formats.judgment_mapping import JudgmentMapping
from evalhub.formats.judgments.parsed import Decoded, Findings
from evalhub.formats.judgments.sheet import Sheet, listed, per_value
from evalhub.formats.judgments.tools.decoding import (
    Row,
    as_object,
    as_objects,
    objects_of,
    present,
    sheet_of,
)
from evalhub.formats.material import structured
from evalhub.formats.table import Table

_ANSWERS = ("rating", "number", "choices", "selected", "taxonomy")
_OWN = ("id", "annotation_id", "annotator", "created_at", "updated_at", "lead_time", "agreement")


def read_json(table: Table, stated: JudgmentMapping, found: Findings) -> Decoded | None:
    key = next((name for name in ("annotations", "completions") if name in table.columns), None)
    if not (table.has_keys and key and "data" in table.columns):
        return None
    top = (one for _line, task in islice(objects_of(table), 500) for one in as_objects(task[key]))
    if not any("result" in annotation for annotation in top):
        return None
    questions: dict[str, None] = {}
    unread: dict[str, None] = {}
    rows, cancelled = [], 0
    for line, task in objects_of(table):
        shown = {f"data.{name}": cell for name, cell in as_object(task["data"]).items()}
        for annotation in as_objects(task[key]):
            if annotation.get("was_cancelled"):
                cancelled += 1
                continue
            answers, others = _answers(as_objects(annotation.get("result")))
            questions |= dict.fromkeys(answers)
            unread |= dict.fromkeys(others)
            about = {
                "task_id": task.get("id", line),
                "completed_by": _name(annotation.get("completed_by")),
            }
            about |= {name: annotation.get(name) for name in ("lead_time", "created_at")}
            rows.append((line, about | shown | answers))
    found.layout = phrase("Label Studio's export")
    if cancelled:
        found.notes.append(phrase("Skipped tasks left out: %(n)s.", n=cancelled))
    if unread:
        found.notes.append(
            phrase("Regions and typed text not read: %(names)s.", names=listed(unread))
        )
    sheet = sheet_of(table.file, rows)
    return Decoded(sheet, present(sheet, rater="completed_by"), list(questions))


def _name(user: Any) -> Any:
    return user.get("email") or user.get("id") if isinstance(user, dict) else user


def _answers(results: list[Row]) -> tuple[Row, list[str]]:
    """The answers about the whole task, and the names of the other controls."""
    names = Counter(as_text(result.get("from_name")) for result in results)
    answers = {
        name: answer
        for result in results
        if names[name := as_text(result.get("from_name"))] == 1
        and (answer := _answer(as_object(result.get("value")))) is not None
    }
    return answers, [name for name in names if name and name not in answers]


def _answer(value: Row) -> Any:
    answer = next((value[key] for key in _ANSWERS if key in value and "start" not in value), None)
    if "taxonomy" in value and isinstance(answer, list):
        answer = [
            "/".join(map(as_text, path)) if isinstance(path, list) else path for path in answer
        ]
    return answer[0] if isinstance(answer, list) and len(answer) == 1 else answer


def read_table(sheet: Sheet, stated: JudgmentMapping, found: Findings) -> Decoded | None:
    if not all(name in sheet for name in ("id", "annotation_id", "annotator")):
        return None
    others = [
        name
        for name in sheet.columns
        if name not in _OWN and name.split(".")[0] not in sheet.frame.columns.drop(name)
    ]
    decoded = {name: per_value(sheet[name], _in_cell) for name in others}
    decoded = {name: cells for name, cells in decoded.items() if not cells.equals(sheet[name])}
    sheet = sheet.with_columns(decoded)
    # What the task showed is the same in all its rows.
    varying = [name for name in others if sheet.distinct("id", name) > sheet.distinct("id")]
    sheet.unnamed |= {"annotation_id", "agreement", "updated_at"}
    found.layout = phrase("Label Studio's export")
    answers = [name for name in others if name in (*decoded, *varying)]
    is_known = sheet.distinct("id") < len(sheet)
    return Decoded(
        sheet, {"rater": ("annotator",)}, answers if is_known or len(answers) > 1 or decoded else []
    )


def _in_cell(cell: str) -> str:
    value = structured(cell)
    one = value[0] if isinstance(value, list) and len(value) == 1 else value
    answer = _answer(one) if isinstance(one, dict) else None
    return cell if answer is None else as_text(answer)
