"""Google's MQM tables: a row for each error, marked in its text by `<v>…</v>`."""

import re
from collections import defaultdict

import numpy as np

from evalhub.core.criteria import Criterion
from evalhub.core.i18n import _
from evalhub.core.phrases import phrase
from evalhub.errors import Setting
from evalhub.formats.judgment_mapping import JudgmentMapping
from evalhub.formats.judgments.parsed import Decoded, Findings
from evalhub.formats.judgments.sheet import Sheet, numbers, per_value
from evalhub.formats.judgments.tools.decoding import present
from evalhub.formats.judgments.tools.spans import Span, Weights, spans_json
from evalhub.formats.names import columns_named, plain_name
from evalhub.formats.own_export import unguarded

_MARK = re.compile(r"</?v>")
_SCREEN = re.compile(r"screen:([0-9a-f]{16})")
_NO_ERROR = ("noerror", "hotwtest", "")
# As in Google's viewer. The `Source error` of the 2021 files counts, as in their published scores.
_WEIGHTS = {"critical": 5, "Source issue": 0, "Accuracy/Creative Reinterpretation": 0}


def read(sheet: Sheet, stated: JudgmentMapping, found: Findings) -> Decoded | None:
    severity, category = (
        sheet.named("severity"),
        sheet.named("category", "error_category", "error_type"),
    )
    if not severity or not category or set(stated.answer_columns) - {"mqm"}:
        return None
    columns = _columns(sheet, stated)
    if not {"item", "rater"} <= columns.keys():
        return None
    if "system" not in columns and "system" not in stated.columns:
        used = {severity, category, *(name for names in columns.values() for name in names)}
        others = (name for name in sheet.columns if name not in used and (sheet[name] != "").all())
        likely = next((name for name in others if sheet.distinct(name) * 10 <= len(sheet)), "")
        setting = Setting("column", "system", likely)
        found.doubts.append(sheet.error(_("No column is named as the system."), None, setting))
        columns |= {"system": (likely,)} if likely else {}
    sheet = sheet.reshaped(sheet.frame.apply(lambda column: per_value(column, unguarded)))
    scope = [*columns.get("pair", ()), *columns["item"]]
    if "document" in columns and sheet.distinct(*scope, *columns["document"]) > sheet.distinct(
        *scope
    ):
        columns["item"] = (*columns["document"], *columns["item"])
    ratings = sheet.codes(
        *(name for role in ("pair", "item", "system", "rater") for name in columns.get(role, ()))
    )
    texts = {role: sheet.frame[columns[role][0]] for role in ("source", "text") if role in columns}
    errors: dict[int, list[Span]] = defaultdict(list)
    cells = (
        sheet[severity],
        sheet[category],
        *(texts.get(role, [""] * len(sheet)) for role in ("source", "text")),
    )
    for rating, level, kind, source, text in zip(ratings, *cells, strict=True):
        if plain_name(level) not in _NO_ERROR:
            errors[rating].append(
                _place(source, text) | {"severity": level.casefold(), "category": kind}
            )
    firsts = np.unique(ratings, return_index=True)[1]
    weights = Weights("mqm", _WEIGHTS, stated)
    rows = sheet.frame.iloc[firsts].assign(
        mqm=[weights.penalty(errors[ratings[row]], sheet, row, found) for row in firsts],
        spans=[spans_json(errors[ratings[row]]) for row in firsts],
    )
    weights.note(found)
    for role in texts:
        rows[columns[role][0]] = per_value(rows[columns[role][0]], lambda text: _MARK.sub("", text))
    if (screens := per_value(rows.get("comment", rows[severity]), _screen)).any():
        rows["document_screen"] = screens
        columns["document_screen"] = ("document_screen",)
    found.layout, found.protocol = phrase("Google's MQM table"), "mqm"
    columns |= {"value": ("mqm",), "spans": ("spans",)}
    return Decoded(sheet.reshaped(rows.astype(object)), columns, is_whole=True)


def _screen(comment: str) -> str:
    """As our own export notes it."""
    return match[1] if (match := _SCREEN.fullmatch(comment)) else ""


def _columns(sheet: Sheet, stated: JudgmentMapping) -> dict[str, tuple[str, ...]]:
    roles = ("item", "system", "rater", "source", "domain", "pair")
    usual = {role: (names[0],) for role in roles if (names := columns_named(role, sheet.columns))}
    # `doc_id`, later `docSegId`, is a segment's place in its document.
    own = present(
        sheet, item=("globalSegId", "seg_id", "docSegId", "doc_id"), document="doc", text="target"
    )
    given = {
        role: tuple(map(sheet.column, stated[role]))
        for role in (*roles, "document")
        if stated[role]
    }
    return usual | own | given


def read_segment_scores(sheet: Sheet, stated: JudgmentMapping, found: Findings) -> Decoded | None:
    """Each segment's mean penalty, which Google publishes negated."""
    columns = present(sheet, system="system", item="seg_id", value="mqm_avg_score")
    if len(columns) < 3:
        return None
    [name] = columns["value"]
    found.criteria[name] = Criterion(name, "interval", bool((numbers(sheet[name]) < 0).any()))
    found.layout = phrase("Google's MQM table")
    return Decoded(sheet, columns, is_whole=True)


def _place(source: str, text: str) -> Span:
    for side, marked in (("output", text), ("source", source)):
        before, mark, rest = marked.partition("<v>")
        if mark:
            return {"start": len(before), "end": len(before + rest.split("</v>")[0]), "side": side}
    return {"start": None, "end": None, "side": "missing"}
