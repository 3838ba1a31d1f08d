"""The one table reader: CSV, TSV, workbooks, JSON, Parquet or rows, as people save them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from operator import length_hint
from pathlib import Path
from typing import Any

from evalhub.core.i18n import _, gettext_noop
from evalhub.core.phrases import phrase
from evalhub.errors import InputError, Setting
from evalhub.formats import limits
from evalhub.formats.cells import Record, as_number
from evalhub.formats.delimited import Delimited
from evalhub.formats.json_rows import ObjectRows, json_objects
from evalhub.formats.names import columns_named, is_usual_name, plain_name
from evalhub.formats.text import FilePath, TextFile, suffix_of, unreadable
from evalhub.formats.workbook import WORKBOOKS, read_sheets

__all__ = ["Table", "is_table", "read_table", "read_tables", "table_of"]

JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_HEADER_WITHIN = 30
_SUMMARIES = frozenset(
    [
        "total",
        "totals",
        "sum",
        "mean",
        "average",
        "avg",
        "summe",
        "gesamt",
        "mittelwert",
        "合计",
        "总计",
        "平均",
        "平均分",
        "平均值",
    ]
)


class Table:
    """Named columns over rows that can be streamed any number of times.

    `records` are all the rows as they stand in the file, for layouts without a header.
    """

    def __init__(
        self, file: str, records: Iterable[Record], header: Sequence[str] | None = None
    ) -> None:
        self.file = file
        self.records = records
        self.notes: list[str] = []
        self.sheet = ""
        self.other_sheets: list[str] = []
        """Those of its workbook that hold anything."""
        self.has_keys = header is not None
        """Whether rows are objects, whose cells may be missing or other than text."""
        self.header_line = 0
        if header is None:
            self.header_line, header = _find_header(records, file)
        if not header:
            raise InputError(_("The file is empty. Check that it is the right one."), file=file)
        if len(header) > limits.COLUMNS:
            raise limits.too_many_columns(file, self.header_line)
        self.header = [" ".join(name.replace("\ufeff", "").split()) for name in header]
        while len(self.header) > 1 and not self.header[-1]:
            self.header.pop()
        if length_hint(records) * len(self.header) > limits.CELLS:
            raise limits.too_many_cells(limits.CELLS, file)
        self.columns = _distinct(self.header)
        self.unnamed = {
            column for column, name in zip(self.columns, self.header, strict=True) if not name
        }

    def rows(self) -> Iterator[Record]:
        """The rows below the header that hold anything, each with a cell for every column."""
        if self.has_keys:
            yield from (row for row in self.records if any(cell is not None for cell in row[1]))
            return
        held: list[Record] = []
        for row in self._rows_below_header():
            if _is_summary(row[1]):
                held.append(row)
                continue
            yield from held
            held.clear()
            yield row
        if held:
            message = gettext_noop("%(file)s: totals or means from line %(line)s on were left out.")
            note = phrase(message, file=Path(self.file).name, line=held[0][0])
            self.notes = list(dict.fromkeys([*self.notes, note]))

    def _rows_below_header(self) -> Iterator[Record]:
        width = len(self.columns)
        for line, cells in self.records:
            if line <= self.header_line or not "".join(cells).strip():
                continue
            if len(cells) != width:
                cells = self._fitted(line, cells)
            # Files that were joined end to end repeat their header.
            if cells[0].strip("\ufeff ") != self.header[0] or not self._is_header(cells):
                yield line, cells

    def _is_header(self, cells: list[str]) -> bool:
        return len(cells) > 1 and [cell.strip("\ufeff ") for cell in cells] == self.header

    def _fitted(self, line: int, cells: list[str]) -> list[str]:
        width = len(self.columns)
        # A workbook has no separator to misplace, so this is a remark beside the table.
        if "".join(cells[width:]).strip() and not self.sheet:
            message = _(
                "This row has %(cells)s cells, but the header names %(columns)s. Put text or a "
                "number that holds the separator in double quotes, or name the extra column."
            )
            values = {"cells": len(cells), "columns": width}
            raise InputError(message % values, file=self.file, line=line)
        return cells[:width] + [""] * (width - len(cells))

    def column(self, name: str) -> str:
        """The column that someone means by this name, whatever its case and spacing."""
        if name in self.columns:
            return name
        alike = [column for column in self.columns if plain_name(column) == plain_name(name)]
        if len(alike) != 1:
            message = _("There is no column %(name)s. The columns are: %(columns)s.")
            values = {"name": name, "columns": self.listed()}
            raise InputError(message % values, file=self.file, line=self.header_line or None)
        return alike[0]

    def find(self, role: str, taken: Iterable[str] = ()) -> str | None:
        """The likeliest column for a role, by its usual names."""
        used = set(taken)
        found = columns_named(role, (name for name in self.columns if name not in used))
        if len(found) > 1 and self._plain(found[0]) == self._plain(found[1]):
            message = _("Two columns are named %(name)s. Rename or remove one of them.")
            line = self.header_line or None
            raise InputError(message % {"name": found[0]}, file=self.file, line=line)
        return found[0] if found else None

    def _plain(self, column: str) -> str:
        return plain_name(self.header[self.columns.index(column)])

    @property
    def spelling(self) -> frozenset[str]:
        """The same for tables whose headers differ only in order, case and punctuation."""
        return frozenset(map(plain_name, self.columns))

    def listed(self) -> str:
        """The columns, for a message."""
        shown = ", ".join(name[:40] for name in self.columns[:50])
        return shown + (", …" if len(self.columns) > 50 else "")


def is_table(path: FilePath) -> bool:
    """Whether the name says that the file is a table, where it could also be lines of text."""
    return suffix_of(path) in (".csv", ".tsv", ".parquet", ".numbers", *WORKBOOKS, *JSON_SUFFIXES)


def read_table(path: FilePath, *, rows: str = "", sheets: Sequence[str] = ()) -> Table:
    """`rows` and `sheets` are those of a mapping. Of a workbook, this is one sheet."""
    table = read_tables(path, rows=rows, sheets=sheets[:1])[0]
    if not sheets:
        _note_unread_sheets([table], table.other_sheets)
    return table


def read_tables(path: FilePath, *, rows: str = "", sheets: Sequence[str] = ()) -> list[Table]:
    """A file's table. A workbook gives the sheets named, or else all that have one header."""
    suffix = suffix_of(path)
    if suffix == ".numbers":
        raise InputError(_("This format is not read. Save the table as xlsx or CSV."), file=path)
    if suffix in WORKBOOKS:
        return _workbook_tables(path, sheets)
    if suffix == ".parquet":
        return [table_of(_parquet_rows(path), str(path))]
    file = TextFile(path)
    first = next(filter(None, map(str.strip, file.lines())), "")
    if first and (suffix in JSON_SUFFIXES or first.startswith(('{"', "[{"))):
        objects = ObjectRows(json_objects(file, first, rows), path)
        return [Table(str(path), objects, objects.header)]
    return [Table(str(path), Delimited(file))]


def table_of(rows: Iterable[Mapping[str, Any]], name: str = "rows") -> Table:
    """Rows in memory, as a table whose lines count from 1."""
    numbered = list(enumerate(rows, 1))
    objects = ObjectRows(lambda: numbered, name)
    return Table(name, objects, objects.header)


def _parquet_rows(path: FilePath) -> list[dict[str, Any]]:
    try:
        from pyarrow import ArrowException, parquet
    except ImportError:
        message = _("Parquet needs the extra “parquet”. Install that, or save the table as CSV.")
        raise InputError(message, file=path) from None
    try:
        file = parquet.ParquetFile(path)
        about = file.metadata
        if about.num_rows > limits.ROWS:
            raise limits.too_many_rows(path)
        if about.num_rows * about.num_columns > limits.CELLS:
            raise limits.too_many_cells(limits.CELLS, path)
        groups = map(about.row_group, range(about.num_row_groups))
        if sum(group.total_byte_size for group in groups) > limits.FILE_BYTES:
            raise limits.too_large(limits.FILE_BYTES, path)
        return file.read().to_pylist()
    except (OSError, ArrowException) as error:
        raise unreadable(path, error) from error


def _workbook_tables(path: FilePath, chosen: Sequence[str]) -> list[Table]:
    tables = {title: Table(str(path), records) for title, records in read_sheets(path).items()}
    if not tables:
        return [Table(str(path), [])]
    for title, table in tables.items():
        table.sheet, table.other_sheets = title, [name for name in tables if name != title]
    if missing := [title for title in chosen if title not in tables]:
        message = _("There is no sheet %(name)s. The sheets are: %(sheets)s.")
        values = {"name": missing[0], "sheets": ", ".join(tables)}
        raise InputError(message % values, file=path, settings=[Setting("sheet")])
    if chosen:
        return [tables[title] for title in chosen]
    # A sheet of notes or totals may come first.
    first = max(tables.values(), key=lambda table: min(3, sum(map(is_usual_name, table.header))))
    alike = [table for table in tables.values() if table.spelling == first.spelling]
    _note_unread_sheets(alike, [title for title in tables if tables[title] not in alike])
    return alike


def _note_unread_sheets(read: list[Table], others: list[str]) -> None:
    if others:
        message = gettext_noop("%(file)s: only the sheet %(sheet)s was read, and not %(others)s.")
        sheets = {"sheet": ", ".join(table.sheet for table in read), "others": ", ".join(others)}
        read[0].notes = [phrase(message, file=Path(read[0].file).name, **sheets)]


def _is_summary(cells: list[str]) -> bool:
    """A row of totals or means, as people add below their data."""
    if (cells[0] or "".join(cells[1:2])).strip(" :：").lower() not in _SUMMARIES:
        return False
    filled = [cell for cell in cells if cell.strip()]
    # Each system may have a row of means.
    return all(as_number(cell) is not None for cell in filled[2:] or filled[1:])


def _top_rows(records: Iterable[Record], file: str) -> Iterator[tuple[int, list[str], list[str]]]:
    for line, cells in records:
        if len(cells) > limits.COLUMNS:
            raise limits.too_many_columns(file, line)
        if filled := [cell.strip() for cell in cells if cell.strip()]:
            yield line, cells, filled


def _find_header(records: Iterable[Record], file: str) -> Record:
    """The header, which may stand below a title and notes."""
    top = list(islice(_top_rows(records, file), _HEADER_WITHIN))
    widest = max((len(filled) for _line, _cells, filled in top), default=0)
    for line, cells, filled in top:
        named = sum(map(is_usual_name, filled))
        numbers = any(as_number(cell) is not None for cell in filled)
        is_beside_an_index = named == 1 and widest == len(cells) == 2 and not cells[0].strip()
        if is_beside_an_index or (named > 1 and len(filled) * 2 > widest and not numbers):
            return line, cells
    # The corner of a grid is often empty, so its header is one cell short.
    enough = max(widest - 1, min(widest, 2))
    return next(((line, cells) for line, cells, filled in top if len(filled) >= enough), (0, []))


def _distinct(header: Sequence[str]) -> list[str]:
    uses = Counter(header)
    # A form that asks one question many times numbers them all.
    seen = Counter({name: -1 for name in uses if uses[name] > 2 and not is_usual_name(name)})
    columns: dict[str, None] = {}
    for number, name in enumerate(header, 1):
        column = name = name or f"column {number}"
        while column in columns or seen[name] < 0:
            seen[name] += 1
            column = f"{name} ({seen[name] + 1})"
        columns[column] = None
    return list(columns)
