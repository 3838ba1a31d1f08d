"""Pearmut's results: its log of JSON lines, or the download that holds a log for each campaign."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from evalhub.formats.cells import Record, as_text
from evalhub.formats.judgments.layouts.spans import scores_and_errors
from evalhub.formats.judgments.sheet import Found, Sheet, stacked
from evalhub.formats.table import Table
from evalhub.i18n import gettext_noop
from evalhub.phrases import phrase

_COLUMNS = (
    *("pair", "item", "document", "system", "rater", "kind", "source", "text"),
    *("criterion", "value", "spans"),
)
_RESET = "__RESET__"
Entry = tuple[int, str, dict[str, Any]]


def read(table: Table) -> Found | None:
    entries = _entries(table) if table.has_keys else []
    if not any(isinstance(entry.get("item"), list) for _line, _campaign, entry in entries):
        return None
    records = (record for entry in _since_resets(entries) for record in _records(*entry))
    sheet = Sheet.of(table.file, _COLUMNS, records)
    identity = ["pair", "item", "system", "rater", "criterion"]
    rows = sheet.frame.drop_duplicates(identity, keep="last")
    cells = rows.pop("spans")
    is_score = rows["criterion"] == "score"
    protocol, scores = scores_and_errors(sheet, rows[is_score], cells[is_score])
    found = Found(sheet, stacked([scores, rows[~is_score]]), phrase("Pearmut's results"))
    found.protocol = protocol if is_score.all() else ""
    if revised := len(sheet) - len(rows):
        message = gettext_noop("Ratings replaced by the same rater's later one: %(n)s.")
        found.notes.append(phrase(message, n=revised))
    return found


def _entries(table: Table) -> list[Entry]:
    if {"user_id", "annotation", "item"} <= set(table.columns):
        rows = table.rows()
        return [(line, "", dict(zip(table.columns, cells, strict=True))) for line, cells in rows]
    return [
        (line, campaign, entry)
        for line, cells in islice(table.rows(), 1)
        for campaign, log in zip(table.columns, cells, strict=True)
        for entry in _objects(log)
        if "user_id" in entry
    ]


def _objects(value: Any) -> list[dict[str, Any]]:
    """A list's objects, with an empty one for anything else, so that parallel lists stay so."""
    return list(map(_object, value)) if isinstance(value, list) else []


def _object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _since_resets(entries: list[Entry]) -> list[Entry]:
    """Resetting an annotator withdraws all that they had answered."""
    owners = [(campaign, as_text(entry.get("user_id"))) for _line, campaign, entry in entries]
    resets = {
        owners[n]: n for n, entry in enumerate(entries) if entry[2].get("annotation") == _RESET
    }
    return [entry for n, entry in enumerate(entries) if n > resets.get(owners[n], -1)]


def _records(line: int, campaign: str, entry: dict[str, Any]) -> Iterator[Record]:
    items = _objects(entry.get("item"))
    ids = [as_text(item.get("item_id")) or as_text(item.get("src")) for item in items]
    page = as_text(entry.get("item_i")) or str(line)
    ids = [name or f"{page}:{number}" for number, name in enumerate(ids, 1)]
    for name, item, answers in zip(ids, items, _objects(entry.get("annotation")), strict=False):
        kind = "gold" if item.get("validation") else "real"
        if page.startswith(("welcome_", "goodbye_")):
            kind = "tutorial"
        document = item.get("doc_id") or (ids[0] if len(ids) > 1 else "")
        for system, answer in answers.items():
            text = _object(item.get("tgt")).get(system)
            about = [campaign, name, document, system, entry.get("user_id"), kind]
            about += [item.get("src"), text]
            sliders = _object(_object(answer).get("sliders"))
            for criterion, value in sliders.items():
                yield line, [*about, criterion, value, None]
            score, spans = _object(answer).get("score"), _object(answer).get("error_spans")
            if score is not None or (spans is not None and not sliders):
                yield line, [*about, "score", score, spans]
