"""The most that a file may hold. Each limit is well above what studies bring."""

from os import PathLike

from evalhub.core.i18n import _
from evalhub.errors import InputError

MEGABYTE = 1024 * 1024

FILE_BYTES = 512 * MEGABYTE
"""One uploaded file; also one table after gzip is unpacked."""
WORKBOOK_BYTES = 200 * MEGABYTE
"""An xlsx file once it is unpacked, which is some five million cells."""
WORKBOOK_CELLS = 20_000_000
UNZIPPED_BYTES = 2048 * MEGABYTE
"""All the files of a zip of media."""
ZIP_FILES = 100_000
ROWS = 5_000_000
COLUMNS = 20_000
CELLS = 100_000_000
"""Rows times columns, empty cells included."""
LINE_CHARACTERS = 16_000_000
"""One line or cell. A JSON line may hold a whole document with every system's output."""
JSON_ARRAY_CHARACTERS = 64_000_000
"""A JSON array is parsed at once, where JSON Lines stream."""
TEXT_CHARACTERS = 200_000
"""One text that is shown to annotators."""
NAME_CHARACTERS = 200
"""An id, or the name of a system or a document."""
DIALOGUE_TURNS = 500
CONVERSATION_CHARACTERS = 4_000_000
"""All the messages of one output, with what its tools returned."""
NESTING = 32
CAMPAIGN_FILE_BYTES = 1 * MEGABYTE
YAML_VALUES = 200_000
"""The values of a campaign file, counting those of an alias each time that it is used."""


def too_large(limit: int, file: str | PathLike[str]) -> InputError:
    message = _("The file holds more than %(limit)s MB, which is the limit. Split it into parts.")
    return InputError(message % {"limit": f"{limit // MEGABYTE:,}"}, file=file)


def too_many_rows(file: str | PathLike[str]) -> InputError:
    message = _("The file has more than %(limit)s rows, which is the limit. Split it into parts.")
    return InputError(message % {"limit": f"{ROWS:,}"}, file=file)


def too_many_columns(file: str | PathLike[str], line: int) -> InputError:
    message = _("There are more than %(limit)s columns, which is the limit. Use more rows instead.")
    return InputError(message % {"limit": f"{COLUMNS:,}"}, file=file, line=line)


def too_many_cells(limit: int, file: str | PathLike[str]) -> InputError:
    message = _("The table spans more than %(limit)s cells, which is the limit. Remove columns.")
    return InputError(message % {"limit": f"{limit:,}"}, file=file)


def too_deep(file: str | PathLike[str], line: int | None) -> InputError:
    message = _("Values are nested more than %(limit)s levels deep, which is the limit.")
    return InputError(message % {"limit": NESTING}, file=file, line=line)


def too_long(limit: int, file: str | PathLike[str], line: int | None) -> InputError:
    message = _(
        "A value here is longer than %(limit)s characters, which is the limit. "
        "Shorten it, or check that this is the right column and that its quotes are closed."
    )
    return InputError(message % {"limit": f"{limit:,}"}, file=file, line=line)
