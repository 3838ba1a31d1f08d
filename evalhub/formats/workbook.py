"""The rows of an xlsx workbook, and the limits on any zip."""

import datetime
import re
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

from evalhub.errors import InputError
from evalhub.formats import limits
from evalhub.formats.cells import Record, as_text
from evalhub.formats.text import FilePath, unreadable
from evalhub.i18n import _

_ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-F])_")


def check_zip(archive: zipfile.ZipFile, limit: int, path: FilePath) -> None:
    """Refuse by the declared sizes, which `zipfile` never reads beyond."""
    if sum(member.file_size for member in archive.infolist()) > limit:
        raise limits.too_large(limit, path)
    if len(archive.infolist()) > limits.ZIP_FILES:
        message = _("The archive holds more than %(limit)s files, which is the limit.")
        raise InputError(message % {"limit": f"{limits.ZIP_FILES:,}"}, file=path)


def read_sheets(path: FilePath) -> dict[str, list[Record]]:
    """The rows of each visible sheet that has any."""
    import openpyxl  # It takes a third of a second, which only workbooks should cost.

    try:
        with open(path, "rb") as stream, warnings.catch_warnings():  # noqa: PTH123
            warnings.simplefilter("ignore")  # These are about styles, which are not read.
            check_zip(zipfile.ZipFile(stream), limits.FILE_BYTES, path)
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            sheets = {sheet.title: list(_records(sheet, path)) for sheet in visible}
    except InputError:
        raise
    except Exception as error:  # A damaged workbook fails in openpyxl with errors of every type.
        raise unreadable(path, error) from error
    return {title: records for title, records in sheets.items() if records}


def _records(sheet: Any, path: FilePath) -> Iterator[Record]:
    sheet.reset_dimensions()  # Some writers declare the wrong size.
    for line, row in enumerate(sheet.iter_rows(), 1):
        if line > limits.ROWS:
            raise limits.too_many_rows(path)
        cells = ["" if cell.value is None else _shown(cell) for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield line, cells


def _shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, str):
        return _ESCAPED_CONTROL.sub(lambda match: chr(int(match[1], 16)), value)
    if isinstance(value, datetime.datetime):
        return value.isoformat().removesuffix("T00:00:00")
    if type(value) is int and set(cell.number_format) == {"0"}:
        return str(value).zfill(len(cell.number_format))
    return as_text(value)
