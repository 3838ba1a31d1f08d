"""The rows of an xlsx workbook, and the limits on any zip."""

import datetime
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from evalhub.errors import InputError
from evalhub.formats import limits
from evalhub.formats.cells import Record, as_text
from evalhub.formats.text import FilePath, unreadable
from evalhub.i18n import _

_ESCAPED_CONTROL = re.compile(r"_x(00(?!00)[01][0-9A-F])_")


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
    """The rows of each visible sheet that has any."""
    import openpyxl  # It takes a third of a second, which only workbooks should cost.

    try:
        with open(path, "rb") as stream, warnings.catch_warnings():  # noqa: PTH123
            warnings.simplefilter("ignore")  # These are about styles, which are not read.
            check_zip(zipfile.ZipFile(stream), limits.WORKBOOK_BYTES, path)
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            sheets: dict[str, list[Record]] = defaultdict(list)
            for title, record in _records(visible, path):
                sheets[title].append(record)
    except InputError:
        raise
    except Exception as error:  # A damaged workbook fails in openpyxl with errors of every type.
        raise unreadable(path, error) from error
    return sheets


def _records(sheets: list[Any], path: FilePath) -> Iterator[tuple[str, Record]]:
    spanned = 0
    for sheet in sheets:
        sheet.reset_dimensions()  # Some writers declare the wrong size.
        for line, row in enumerate(sheet.iter_rows(), 1):
            # A small file can put a cell far to the right or far down, and so span many.
            spanned += max(len(row), 10)
            if spanned > limits.WORKBOOK_CELLS:
                raise limits.too_many_cells(limits.WORKBOOK_CELLS, path)
            cells = ["" if cell.value is None else _shown(cell) for cell in row]
            if any(cells):
                yield sheet.title, (line, cells)


def _shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, str):
        return _ESCAPED_CONTROL.sub(lambda match: chr(int(match[1], 16)), value)
    if isinstance(value, datetime.datetime):
        return value.isoformat().removesuffix("T00:00:00")
    if type(value) is int and set(cell.number_format) == {"0"}:
        return str(value).zfill(len(cell.number_format))
    return as_text(value)
