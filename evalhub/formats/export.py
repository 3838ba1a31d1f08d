"""Judgments and other tables on their way out, a chunk at a time."""

import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from types import NoneType
from typing import TYPE_CHECKING, Any

from evalhub.core.i18n import _
from evalhub.errors import InputError
from evalhub.formats.export_layouts import MQM_COLUMNS, Segments, appraise_rows, mqm_rows
from evalhub.formats.own_export import DESIGN_COLUMN, FORMULA, design_as_json, guarded
from evalhub.formats.typed_tables import parquet, plain

if TYPE_CHECKING:
    from evalhub.core.study import Design

__all__ = ["CONTENT_TYPES", "JUDGMENT_FORMATS", "SUFFIXES", "write_judgments", "write_table"]

Rows = Iterable[Mapping[str, Any]]

TABLE_FORMATS = ("csv", "jsonl", "parquet")
JUDGMENT_FORMATS = (*TABLE_FORMATS, "appraise", "mqm")
SUFFIXES = {name: f".{name}" for name in TABLE_FORMATS} | {"appraise": ".csv", "mqm": ".tsv"}
CONTENT_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "jsonl": "application/x-ndjson",
    "parquet": "application/vnd.apache.parquet",
    "appraise": "text/csv; charset=utf-8",
    "mqm": "text/tab-separated-values; charset=utf-8",
}
_LINES_A_CHUNK = 500
# A semicolon or a tab would end the cell where a spreadsheet takes it for the separator.
_QUOTED = '",;\t\r\n'
_NEEDS_QUOTES = re.compile(f"[{_QUOTED}]")
# Some readers of JSON Lines split at these too.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def write_table(
    rows: Rows, columns: Sequence[str], format: str = "csv", *, mark: bool = True
) -> Iterator[bytes]:
    """Rows as a file. `mark` starts a CSV with the byte order mark, which Excel needs."""
    _check_format(format, TABLE_FORMATS)
    if format == "parquet":
        return parquet(rows, columns)
    if format == "jsonl":
        return _chunks(_json_line(row, columns) for row in rows)
    return _csv_chunks(iter(rows), columns, mark)


def write_judgments(
    rows: Rows,
    columns: Sequence[str],
    design: "Design",
    format: str = "csv",
    *,
    mark: bool = True,
    segments: Segments = (),
) -> Iterator[bytes]:
    """The judgments export. In our own layout, a last column holds the design in its first row."""
    _check_format(format, JUDGMENT_FORMATS)
    if format == "appraise":
        return _chunks(map(_csv_line, appraise_rows(rows, design)))
    if format == "mqm":
        table = chain([MQM_COLUMNS], mqm_rows(rows, design, segments))
        return _chunks("\t".join(map(guarded, cells)) + "\n" for cells in table)
    rows = iter(rows)
    first = ({**row, DESIGN_COLUMN: design_as_json(design)} for row in islice(rows, 1))
    return write_table(chain(first, rows), [*columns, DESIGN_COLUMN], format, mark=mark)


def _check_format(format: str, known: Sequence[str]) -> None:
    if format not in known:
        message = _("There is no format %(format)s for this. Choose one of: %(formats)s.")
        raise InputError(message % {"format": format, "formats": ", ".join(known)})


def _chunks(lines: Iterator[str]) -> Iterator[bytes]:
    while chunk := "".join(islice(lines, _LINES_A_CHUNK)):
        yield chunk.encode(errors="replace")


def _json_line(row: Mapping[str, Any], columns: Sequence[str]) -> str:
    values = {name: plain(row.get(name)) for name in columns}
    return json.dumps(values, ensure_ascii=False, default=str).translate(_LINE_BREAKS) + "\n"


def _csv_chunks(
    rows: Iterator[Mapping[str, Any]], columns: Sequence[str], mark: bool
) -> Iterator[bytes]:
    text = ("\ufeff" if mark else "") + _csv_line(columns)
    while (batch := list(islice(rows, _LINES_A_CHUNK))) or text:
        cells = [_csv_column([row.get(name) for row in batch]) for name in columns]
        text += "\n".join([*map(",".join, zip(*cells, strict=True)), ""])
        yield text.encode(errors="replace")
        text = ""


def _csv_column(values: list[Any]) -> Iterable[str]:
    """The `_csv_cell` of each value. Most need no look of their own, which is far quicker."""
    types = set(map(type, values)) - {NoneType}
    if types == {str}:
        texts = set(filter(None, values))
        unusual = [None, *filter(FORMULA.match, texts)]
        if any(map("".join(texts).__contains__, _QUOTED)):
            unusual += [text for text in texts if _NEEDS_QUOTES.search(text)]
        return map({text: _csv_cell(text) for text in unusual}.get, values, values)
    if types == {float}:
        return [repr(one) if one is not None and math.isfinite(one) else "" for one in values]
    if types <= {int} or types <= {bool}:
        return map({one: _csv_cell(one) for one in set(values)}.__getitem__, values)
    return map(_csv_cell, values)


def _csv_cell(value: Any) -> str:
    if type(value) is not str:
        value = plain(value)
        if value is None:
            return ""
        if isinstance(value, bool | list | dict):
            value = json.dumps(value, ensure_ascii=False, default=str)
        value = str(value)
    text = guarded(value)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _csv_line(values: Iterable[Any]) -> str:
    return ",".join(map(_csv_cell, values)) + "\n"
