"""The rows of a workbook (xlsx, xls or ods), and the limits on any zip."""

import datetime
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from typing import IO, Any
from xml.etree import ElementTree

from python_calamine import CalamineWorkbook, SheetVisibleEnum

from evalhub.core.i18n import _
from evalhub.errors import InputError
from evalhub.formats import limits
from evalhub.formats.cells import Record, as_number, as_text
from evalhub.formats.text import FilePath, suffix_of, unreadable

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")

Merged = tuple[tuple[int, int], tuple[int, int]]
"""The first and the last row and column of merged cells, from 0."""

_ESCAPED_CONTROL = re.compile(r"_x(00(?!00)[01][0-9A-F])_")
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def check_zip(archive: zipfile.ZipFile, limit: int, path: FilePath) -> None:
    """Refuse by the declared sizes, which `zipfile` never reads beyond."""
    if sum(member.file_size for member in archive.infolist()) > limit:
        raise limits.too_large(limit, path)
    if len(archive.infolist()) > limits.ZIP_FILES:
        message = _("The archive holds more than %(limit)s files, which is the limit.")
        raise InputError(message % {"limit": f"{limits.ZIP_FILES:,}"}, file=path)
    ordinary = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
    if any(member.compress_type not in ordinary for member in archive.infolist()):
        # Python unpacks the other methods without a bound on memory.
        message = _("The archive uses an unusual compression. Make an ordinary zip.")
        raise InputError(message, file=path)


def read_sheets(path: FilePath) -> dict[str, list[Record]]:
    """The rows of each visible sheet that has any. A merged cell holds for all that it covers."""
    read = {".xls": _xls_sheets, ".ods": _ods_sheets}.get(suffix_of(path), _xlsx_sheets)
    try:
        with open(path, "rb") as stream:  # noqa: PTH123
            sheets = {title: _unmerged(rows, merged) for title, rows, merged in read(stream, path)}
    except (InputError, KeyboardInterrupt):
        raise
    except BaseException as error:  # A damaged workbook fails with any error, or a panic of Rust.
        raise unreadable(path, error) from error
    return {title: records for title, records in sheets.items() if records}


Sheets = Iterator[tuple[str, dict[int, list[str]], list[Merged]]]


def _xlsx_sheets(stream: IO[bytes], path: FilePath) -> Sheets:
    """Only openpyxl knows that a cell shows 7 as 007, and only calamine streams merged cells."""
    import openpyxl  # It takes a third of a second, which only workbooks should cost.

    check_zip(zipfile.ZipFile(stream), limits.WORKBOOK_BYTES, path)
    with warnings.catch_warnings(action="ignore"):  # These are about styles, which are not read.
        book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
        visible = (sheet for sheet in book.worksheets if sheet.sheet_state == "visible")
        sheets = {sheet.title: _xlsx_rows(sheet, path) for sheet in visible}
    stream.seek(0)
    ranges = CalamineWorkbook.from_filelike(stream)
    for title, rows in sheets.items():
        yield title, rows, ranges.get_sheet_by_name(title).merged_cell_ranges or []


def _xlsx_rows(sheet: Any, path: FilePath) -> dict[int, list[str]]:
    sheet.reset_dimensions()  # Some writers declare the wrong size.
    rows, width = {}, 10
    for number, row in enumerate(sheet.iter_rows()):
        cells = ["" if cell.value is None else _shown(cell.value, cell) for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        # A small file can put a cell far to the right or far down, and so span many.
        width = max(width, len(cells))
        _check_span(number * width, path)
        if cells:
            rows[number] = cells
    return rows


def _check_span(cells: int, path: FilePath) -> None:
    if cells > limits.WORKBOOK_CELLS:
        raise limits.too_many_cells(limits.WORKBOOK_CELLS, path)


def _xls_sheets(stream: IO[bytes], path: FilePath) -> Sheets:
    if stream.seek(0, 2) > limits.WORKBOOK_BYTES:
        raise limits.too_large(limits.WORKBOOK_BYTES, path)
    stream.seek(0)
    book = CalamineWorkbook.from_filelike(stream)
    for about in book.sheets_metadata:
        if about.visible == SheetVisibleEnum.Visible:
            sheet = book.get_sheet_by_name(about.name)
            rows = (list(map(_shown, row)) for row in sheet.to_python(skip_empty_area=False))
            filled = {number: cells for number, cells in enumerate(rows) if any(cells)}
            yield about.name, filled, sheet.merged_cell_ranges or []


def _ods_sheets(stream: IO[bytes], path: FilePath) -> Sheets:
    archive = zipfile.ZipFile(stream)
    check_zip(archive, limits.WORKBOOK_BYTES, path)
    with archive.open("content.xml") as content:
        merged = dict(_ods_merged_cells(content, path))
    for title, rows, _none in _xls_sheets(stream, path):
        yield title, rows, merged.get(title, [])


def _ods_merged_cells(content: IO[bytes], path: FilePath) -> Iterator[tuple[str, list[Merged]]]:
    """Calamine reads neither these nor, before it allocates them, how many cells there are."""

    def count(element: ElementTree.Element, name: str) -> int:
        return int(element.get(f"{_ODS}number-{name}", 1))

    merged: list[Merged] = []
    row = width = 0
    for _event, element in ElementTree.iterparse(content):
        if element.tag == f"{_ODS}table":
            yield element.get(f"{_ODS}name", ""), merged
            merged, row, width = [], 0, 0
        elif element.tag == f"{_ODS}table-row":
            column, rows = 0, count(element, "rows-repeated")
            for cell in element:
                last = row + count(cell, "rows-spanned") - 1
                end = (last, column + count(cell, "columns-spanned") - 1)
                if end != (row, column):
                    merged.append(((row, column), end))
                column += count(cell, "columns-repeated")
                if len(cell) or any("value" in name for name in cell.attrib):
                    width = max(width, column)
                    _check_span((row + rows) * width, path)
            row += rows
            element.clear()


def _shown(value: Any, cell: Any = None) -> str:
    if isinstance(value, str):
        return _ESCAPED_CONTROL.sub(lambda match: chr(int(match[1], 16)), value)
    if isinstance(value, datetime.datetime):
        return value.isoformat().removesuffix("T00:00:00")
    if cell and type(value) is int and set(cell.number_format) == {"0"}:
        return str(value).zfill(len(cell.number_format))
    return as_text(value)


def _unmerged(rows: dict[int, list[str]], merged: Iterable[Merged]) -> list[Record]:
    titles = {number for number, cells in rows.items() if sum(map(bool, cells)) == 1}
    header = min(rows.keys() - titles, default=0)
    width, height = max(map(len, rows.values()), default=0), max(rows, default=0) + 1
    has_two_header_rows = False
    for (top, left), (bottom, right) in merged:
        text = "".join(rows.get(top, [])[left : left + 1])
        if not text or (top in titles and right > left):
            continue
        has_two_header_rows |= top == header and (right > left or bottom > top)
        end = min(right + 1, width)
        for number in range(top, min(bottom + 1, height)):
            if cells := rows.get(number):
                cells += [""] * (end - len(cells))
                cells[left:end] = [text] * (end - left)
    below = rows.get(header + 1, [])
    if has_two_header_rows and below and all(as_number(cell) is None for cell in below):
        rows[header + 1] = _joined_headers(rows.pop(header), below, width)
    return [(number + 1, cells) for number, cells in rows.items()]


def _joined_headers(above: list[str], below: list[str], width: int) -> list[str]:
    """`Fluency` over `Ana` and `Bo` gives `Fluency Ana` and `Fluency Bo`."""
    pairs = zip(above + [""] * width, below + [""] * width, range(width), strict=False)
    return [" ".join(dict.fromkeys(filter(None, (upper, lower)))) for upper, lower, _n in pairs]
