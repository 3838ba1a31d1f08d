"""Appraise's score files, with or without documents and spans. They have no header."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

import pandas as pd

from evalhub.core.i18n import _, gettext_noop
from evalhub.core.kinds import Kind
from evalhub.core.phrases import phrase
from evalhub.errors import InputError
from evalhub.formats.cells import Record, as_number, as_text, as_truth
from evalhub.formats.judgment_mapping import JudgmentMapping
from evalhub.formats.judgments.parsed import Decoded, Findings
from evalhub.formats.judgments.sheet import Sheet, joined, numbers, per_value
from evalhub.formats.judgments.tools.decoding import whole
from evalhub.formats.judgments.tools.spans import scores_and_errors
from evalhub.formats.judgments.vocabulary import kind_of
from evalhub.formats.own_export import unguarded
from evalhub.formats.table import Table

TYPES = ("TGT", "CHK", "REF", "BAD")
_COLUMNS = (
    *("rater", "system", "item", "kind", "source_language", "language", "value"),
    *("document", "whole", "spans", "start", "end"),
)
# As in the scores that were published from these files.
_WEIGHTS = {"undecided": 0, "Linguistic conventions/Punctuation": 0.1}
_PADDING = re.compile(r"#(dup|incomplete)|^canary$")
_MARKS = re.compile(r"(#(bad|dup|duplicate|incomplete)[0-9]*)+$")
_SCREEN = re.compile(r"#screen([0-9a-f]{16})$")
_WMT_DOMAIN = re.compile(r"test-[a-z]{2,3}-([a-z]+)_.*")


def _is_row(cells: list[str]) -> bool:
    return len(cells) >= 7 and cells[3].strip().upper() in TYPES


def read(table: Table, stated: JudgmentMapping, found: Findings) -> Decoded | None:
    top = [cells for _line, cells in islice(table.records, 30) if any(cells[3:])]
    if table.has_keys or not top or not _is_row(top[0]) or as_number(top[0][6]) is None:
        return None
    sheet = Sheet.of(table.file, _COLUMNS, _records(table))
    rows = sheet.frame.assign(kind=per_value(sheet["kind"], kind_of))
    rows["pair"] = joined(rows, ["source_language", "language"], "-")
    if (screens := per_value(rows["document"], _screen)).any():
        rows["document_screen"] = screens
        rows["document"] = per_value(rows["document"], lambda name: _SCREEN.sub("", name))
    rows.loc[rows["system"].str.contains("tutorial"), "kind"] = Kind.TUTORIAL.value
    rows = _counted_rows(_with_segment_ids(rows), found.notes)
    start, end = numbers(rows["start"]), numbers(rows["end"])
    seconds = per_value((end - start).round(3).where(end > start), as_text)
    rows = rows.assign(seconds=seconds, time=rows["end"]).drop(columns=["whole", "start", "end"])
    rows = scores_and_errors(sheet, rows, _WEIGHTS, stated, found)
    domains = per_value(rows["document"], _domain)
    if (domains[rows["kind"] == Kind.REAL] != "").all():
        rows["domain"] = domains
    found.layout = phrase("Appraise's scores")
    return whole(sheet, rows, shares_outputs=True)


def _screen(document: str) -> str:
    """As our own export marks it."""
    return match[1] if (match := _SCREEN.search(document)) else ""


def _domain(document: str) -> str:
    match = _WMT_DOMAIN.fullmatch(document)
    return match[1] if match else ""


def _records(table: Table) -> Iterator[Record]:
    started = False
    for line, given in table.records:
        cells = [unguarded(cell).strip() for cell in given]
        if _is_row(cells):
            started = True
            yield line, cells[:7] + _after_the_score(cells[7:])
        elif started and any(cells):
            message = _("This is no row of Appraise's scores: its fourth cell is not %(types)s.")
            raise InputError(message % {"types": ", ".join(TYPES)}, file=table.file, line=line)


def _after_the_score(cells: list[str]) -> list[str]:
    """The document, whether the row scores all of it, spans, and the two times."""
    has_document = len(cells) > 1 and as_truth(cells[1]) is not None
    document, is_whole = cells[:2] if has_document else ("", "")
    spans = next((cell for cell in cells if cell.startswith("[")), "")
    times = (pair for pair in pairwise(cells) if all((as_number(t) or 0) > 1e8 for t in pair))
    return [document, is_whole, spans, *next(times, ("", ""))]


def _with_segment_ids(rows: pd.DataFrame) -> pd.DataFrame:
    """An item's number counts through the test set, through its document, or through a batch."""
    given = rows["document"]
    document = per_value(given, lambda name: _MARKS.sub("", name))
    tagged = [
        bool(tag := name.partition("#")[2]) and system.endswith(tag)
        for name, system in zip(document, rows["system"], strict=True)
    ]
    rows = rows.assign(
        padding=per_value(given, lambda name: bool(_PADDING.search(name)), bool),
        document=document.mask(tagged, per_value(document, lambda name: name.partition("#")[0])),
    )
    place = numbers(rows["item"])
    if any(tagged) and place.notna().all():
        segments = _segments_in_batches(rows.assign(place=place, given=given))
        rows["item"] = per_value(segments, lambda number: f"{number:.0f}")
    real = rows[rows["kind"] != Kind.TUTORIAL]
    if any(tagged) or real.groupby(["pair", "item"])["document"].nunique().max() > 1:
        rows["item"] = joined(rows, ["document", "item"], ":")
    return rows


def _segments_in_batches(rows: pd.DataFrame) -> pd.Series:
    """Each row's place in its document, where rows are numbered 1 to 100 in every batch.

    A document that does not fit into one account's batch goes on in the next account's.
    """
    places = rows.groupby(["rater", "given"])["place"]
    rows = rows.assign(first=places.transform("min"), size=places.transform("nunique"))
    piece = ["given", "first", "size"]
    pieces = rows.sort_values("rater").drop_duplicates(piece)
    length = pieces.groupby("document")["size"].transform("max")
    short = pieces["size"].where(pieces["size"] < length, 0)
    before = (short.groupby(pieces["given"]).cumsum() - short).where(short > 0, 0) % length
    offsets = rows[piece].merge(pieces[piece].assign(before=before), how="left")["before"]
    return rows["place"] - rows["first"] + 1 + offsets.to_numpy()


def _counted_rows(rows: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    is_whole = per_value(rows["whole"], as_truth).eq(True)
    padding = rows.pop("padding") & ~is_whole
    kept = rows[~is_whole & ~padding]
    in_time = kept.iloc[numbers(kept["end"]).fillna(0).argsort(kind="stable")]
    latest = in_time.drop_duplicates(["pair", "rater", "system", "item", "kind"], keep="last")
    if is_whole.any():
        notes.append(phrase("Scores of whole documents left out: %(n)s.", n=int(is_whole.sum())))
    if padding.any():
        message = gettext_noop("Rows marked as duplicate or incomplete left out: %(n)s.")
        notes.append(phrase(message, n=int(padding.sum())))
    if revised := len(kept) - len(latest):
        notes.append(phrase("Ratings replaced by the same rater's later one: %(n)s.", n=revised))
    return latest.sort_index()
