"""Judgments in the layouts that WMT's scripts read: Appraise's scores and Google's MQM table.

Neither can mark a judgment as excluded, so they hold only those that count.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import groupby
from typing import TYPE_CHECKING, Any

from evalhub.core.criteria import Criterion
from evalhub.core.i18n import _
from evalhub.core.kinds import Kind
from evalhub.errors import InputError
from evalhub.formats.cells import as_text

if TYPE_CHECKING:
    from evalhub.core.study import Design

Row = Mapping[str, Any]
Segments = Iterable[tuple[str, str]]
"""The document and the id of each item that has a document, judged or not, in reading order."""

MQM_COLUMNS = (
    *("system", "doc", "doc_id", "seg_id", "rater"),
    *("source", "target", "category", "severity", "comment"),
)
_APPRAISE_TYPES = {
    Kind.REAL: "TGT",
    Kind.REPEAT: "CHK",
    Kind.REFERENCE: "REF",
    Kind.BAD_REFERENCE: "BAD",
}
_BREAKS = re.compile(r"[\t\r\n]")


def _counted(rows: Iterable[Row]) -> Iterator[Row]:
    uncounted = ("superseded", "surplus")
    return (row for row in rows if not row.get("excluded") and row.get("status") not in uncounted)


def _span_criterion(criteria: Iterable[Criterion]) -> str | None:
    return next((one.name for one in criteria if one.scorer == "spans"), None)


def _slider_criterion(criteria: Iterable[Criterion]) -> str | None:
    return next((one.name for one in criteria if (one.minimum, one.maximum) == (0, 100)), None)


def layouts_for(criteria: Sequence[Criterion]) -> list[str]:
    """Those that can hold such judgments."""
    if _span_criterion(criteria):
        return ["appraise", "mqm"]
    return ["appraise"] if _slider_criterion(criteria) else []


def _spans(row: Row | None) -> list[dict[str, Any]]:
    spans = row.get("spans") if row else None
    return json.loads(spans) if isinstance(spans, str) and spans else []


def appraise_rows(rows: Iterable[Row], design: "Design") -> Iterator[list[Any]]:
    score, errors = _slider_criterion(design.criteria), _span_criterion(design.criteria)
    if not (score or errors):
        message = _("Appraise's layout holds scores from 0 to 100 or error spans. Export as CSV.")
        raise InputError(message)
    kept = (row for row in _counted(rows) if row.get("kind") in _APPRAISE_TYPES)
    return (
        _appraise_row(answers, score, errors, design)
        for answers in _by_output(kept)
        if answers.keys() & {score, errors}
    )


def _by_output(rows: Iterable[Row]) -> Iterator[dict[str | None, Row]]:
    """Each output's rows by criterion. One task's rows follow each other in an export."""
    for _task, own in groupby(rows, lambda row: (row["rater"], row["item"], row.get("task"))):
        outputs: dict[tuple[str, str], dict[str | None, Row]] = {}
        for row in own:
            outputs.setdefault((row["system"], row["kind"]), {})[row["criterion"]] = row
        yield from outputs.values()


def _appraise_row(
    answers: Mapping[str | None, Row], score: str | None, errors: str | None, design: "Design"
) -> list[Any]:
    row = next(iter(answers.values()))
    end = datetime.fromisoformat(row["time"]).timestamp() if row.get("time") else None
    seconds = float(as_text(row.get("seconds")) or 0)
    return [
        *(row["rater"], row["system"], row["item"], _APPRAISE_TYPES[row["kind"]]),
        *(design.source_language or "und", design.language or "und"),
        as_text(answers[score]["value"]) if score in answers else 0,
        *((row.get("document") or row["item"]) + _screen_mark(row), "False"),
        *([list(map(_appraise_span, _spans(answers.get(errors))))] if errors else []),
        *((round(end - seconds, 3), round(end, 3)) if end else ("", "")),
    ]


def _screen_mark(row: Row) -> str:
    """After the document's id, where Appraise has its own marks, so that no column is added."""
    return f"#screen{screen}" if (screen := row.get("document_screen")) else ""


def _appraise_span(span: Mapping[str, Any]) -> dict[str, Any]:
    """Ends are inclusive. Appraise marks nothing in the source, so that becomes an omission."""
    marked = span["side"] == "output"
    return {
        "start_i": span["start"] if marked else "missing",
        "end_i": span["end"] - 1 if marked else "missing",
        "severity": span["severity"],
        "error_type": span["category"].split("/") if span.get("category") else None,
    }


def mqm_rows(rows: Iterable[Row], design: "Design", segments: Segments) -> Iterator[list[str]]:
    if not (errors := _span_criterion(design.criteria)):
        raise InputError(_("The MQM layout holds error spans, and there are none. Export as CSV."))
    kept = (row for row in _counted(rows) if (row["criterion"], row["kind"]) == (errors, Kind.REAL))
    return _error_rows(kept, segments)


def _error_rows(rows: Iterable[Row], segments: Segments) -> Iterator[list[str]]:
    """`doc_id` is a segment's place in its document, by which Google's viewer tells it apart."""
    places: dict[str, dict[str, int]] = defaultdict(dict)

    def place(document: str, item: str) -> int:
        return places[document].setdefault(item, len(places[document]) + 1)

    for document, item in segments:
        place(document, item)
    for row in rows:
        document = row.get("document") or row["item"]
        number = place(document, row["item"])
        about = [row["system"], document, number, row["item"], row["rater"]]
        texts = {"source": row.get("source") or "", "output": row.get("text") or ""}
        for span in _spans(row) or [{"side": "", "category": "No-error", "severity": "No-error"}]:
            marked = [
                _marked(text, span) if side == span["side"] else text
                for side, text in texts.items()
            ]
            cells = [
                *about,
                *marked,
                span["category"] or "Other",
                span["severity"].capitalize(),
                f"screen:{screen}" if (screen := row.get("document_screen")) else "",
            ]
            # The table has no quoting. A space in their place keeps every offset.
            yield [_BREAKS.sub(" ", str(cell)) for cell in cells]


def _marked(text: str, span: Mapping[str, Any]) -> str:
    start, end = span["start"], span["end"]
    return f"{text[:start]}<v>{text[start:end]}</v>{text[end:]}"
