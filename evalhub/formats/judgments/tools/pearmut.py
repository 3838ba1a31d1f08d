"""Pearmut's results: its log of JSON lines, or the download that holds a log for each campaign."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from evalhub.core.i18n import gettext_noop
from evalhub.core.kinds import Kind
from evalhub.core.phrases import phrase
from evalhub.formats.cells import Record, as_text
from evalhub.formats.judgment_mapping import JudgmentMapping
from evalhub.formats.judgments.parsed import Decoded, Findings
from evalhub.formats.judgments.sheet import Sheet, stacked
from evalhub.formats.judgments.tools.decoding import as_object, as_objects, objects_of, whole
from evalhub.formats.judgments.tools.spans import scores_and_errors
from evalhub.formats.table import Table

_COLUMNS = (
    *("pair", "item", "document", "system", "rater", "kind", "source", "text"),
    *("criterion", "value", "spans"),
)
_RESET = "__RESET__"
Entry = tuple[int, str, dict[str, Any]]


def read(table: Table, stated: JudgmentMapping, found: Findings) -> Decoded | None:
    entries = _entries(table) if table.has_keys else []
    if not any(isinstance(entry.get("item"), list) for _line, _campaign, entry in entries):
        return None
    pages = _since_resets(entries)
    answered = [page for page in pages if not _was_skipped(page[2])]
    sheet = Sheet.of(
        table.file, _COLUMNS, (record for page in answered for record in _records(*page))
    )
    rows = sheet.frame.drop_duplicates(
        ["pair", "item", "system", "rater", "criterion"], keep="last"
    )
    is_score = rows["criterion"] == "score"
    scores = scores_and_errors(sheet, rows[is_score], {}, stated, found)
    found.layout = phrase("Pearmut's results")
    found.protocol = found.protocol if is_score.all() else ""
    if skipped := len(pages) - len(answered):
        found.notes.append(phrase("Skipped tasks left out: %(n)s.", n=skipped))
    if revised := len(sheet) - len(rows):
        message = gettext_noop("Ratings replaced by the same rater's later one: %(n)s.")
        found.notes.append(phrase(message, n=revised))
    return whole(sheet, stacked([scores, rows[~is_score].drop(columns="spans")]))


def _was_skipped(entry: dict[str, Any]) -> bool:
    return any(action.get("action") == "submit_skip" for action in as_objects(entry.get("actions")))


def _entries(table: Table) -> list[Entry]:
    if {"user_id", "annotation", "item"} <= set(table.columns):
        return [(line, "", entry) for line, entry in objects_of(table)]
    return [
        (line, campaign, entry)
        for line, cells in islice(table.rows(), 1)
        for campaign, log in zip(table.columns, cells, strict=True)
        for entry in as_objects(log)
        if "user_id" in entry
    ]


def _since_resets(entries: list[Entry]) -> list[Entry]:
    """Resetting an annotator withdraws all that they had answered."""
    owners = [(campaign, as_text(entry.get("user_id"))) for _line, campaign, entry in entries]
    resets = {
        owners[n]: n for n, entry in enumerate(entries) if entry[2].get("annotation") == _RESET
    }
    return [entry for n, entry in enumerate(entries) if n > resets.get(owners[n], -1)]


def _records(line: int, campaign: str, entry: dict[str, Any]) -> Iterator[Record]:
    items = as_objects(entry.get("item"))
    page = as_text(entry.get("item_i")) or str(line)
    ids = [
        as_text(item.get("item_id")) or _content(item) or f"{page}:{n}"
        for n, item in enumerate(items, 1)
    ]
    for name, item, answers in zip(ids, items, as_objects(entry.get("annotation")), strict=False):
        kind = Kind.GOLD if item.get("validation") or page.startswith("random_") else Kind.REAL
        if page.startswith(("welcome_", "goodbye_")):
            kind = Kind.TUTORIAL
        name = name if kind == Kind.REAL else f"{kind}:{name}"
        document = item.get("doc_id") or (ids[0] if len(ids) > 1 else "")
        for system, answer in answers.items():
            text = as_object(item.get("tgt")).get(system)
            about = [campaign, name, document, system, entry.get("user_id"), kind.value]
            about += [item.get("src"), text]
            sliders = as_object(as_object(answer).get("sliders"))
            for criterion, value in sliders.items():
                yield line, [*about, criterion, value, None]
            score, spans = as_object(answer).get("score"), as_object(answer).get("error_spans")
            if score is not None or (spans is not None and not sliders):
                yield line, [*about, "score", score, spans]


def _content(item: dict[str, Any]) -> str:
    """Each annotator's pages count from 0, so without an id only its texts tell an item."""
    outputs = as_object(item.get("tgt"))
    return as_text(item.get("src")) or " / ".join(
        as_text(outputs[name]) for name in sorted(outputs)
    )
