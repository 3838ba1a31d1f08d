"""The rows of text whose cells are separated by commas, semicolons, tabs or spaces."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from evalhub.core.i18n import _
from evalhub.errors import InputError
from evalhub.formats import limits
from evalhub.formats.cells import Record
from evalhub.formats.names import is_usual_name
from evalhub.formats.text import TextFile

csv.field_size_limit(limits.LINE_CHARACTERS)

# In a tie the earlier wins, since decimal commas give `3,5;4,5` steady columns of commas too.
DELIMITERS = ("\t", ";", ",")
SPACES = " "
_SAMPLE_LINES = 200
_WMT_HEADER = {"WorkerId", "sys_id", "sid"}
_QUOTED = re.compile(r'"[^"]*+(?:""[^"]*+)*+"')
_WORD = re.compile(r'"([^"]*)"|(\S+)')


class Delimited:
    def __init__(self, file: TextFile) -> None:
        self.file = file
        lines = (line for line in file.ended_lines() if line.strip())
        sample = [line[:100_000] for line in islice(lines, _SAMPLE_LINES)]
        self.delimiter = _find_delimiter(sample)
        self.padded = _is_padded(sample, self.delimiter)
        self.quoted = self.delimiter != "\t" or self._tabs_are_quoted()

    def __length_hint__(self) -> int:
        return self.file.line_ends

    def __iter__(self) -> Iterator[Record]:
        if self.delimiter == SPACES:
            return self._spaced_records()
        return self._quoted_records() if self.quoted else self._literal_records()

    def _spaced_records(self) -> Iterator[Record]:
        """Where a line's tabs alone give every cell, its names may hold spaces or be empty."""
        width = 0
        for line, text in enumerate(self.file.ended_lines(), 1):
            words, cells = _words(text), text.rstrip("\r\n").split("\t")
            width = width or len(words)
            yield line, cells if len(cells) == width != len(words) else words

    def _literal_records(self) -> Iterator[Record]:
        return enumerate((line.rstrip("\r\n").split("\t") for line in self.file.ended_lines()), 1)

    def _quoted_records(self) -> Iterator[Record]:
        lines = self.file.ended_lines()
        reader = csv.reader(
            lines, delimiter=self.delimiter, skipinitialspace=self.padded, strict=True
        )
        line = 1
        try:
            for cells in reader:
                yield line, cells
                line = reader.line_num + 1
        except csv.Error as error:
            message = _(
                "A quoted cell that starts here is not closed properly. Put the whole cell in "
                'double quotes, and write each " inside it twice.'
            )
            raise InputError(message, file=self.file.path, line=line) from error

    def _tabs_are_quoted(self) -> bool:
        """Spreadsheets quote tab-separated cells, while scripts just join them, quotes and all."""
        needed = False
        for line, cells in self._literal_records():
            for cell in cells:
                if '"' not in cell:
                    continue
                if not _QUOTED.fullmatch(cell):
                    return self._quotes_mend_rows()
                # A writer quotes a cell for a reason, or else every cell, the header's too.
                needed = needed or line == 1 or '""' in cell or "," in cell
        return needed

    def _quotes_mend_rows(self) -> bool:
        """Whether honouring quotes makes rows even, as it does where cells hold line breaks."""
        try:
            return _uneven_rows(self._quoted_records()) < _uneven_rows(self._literal_records())
        except InputError:
            return False


def _uneven_rows(records: Iterator[Record]) -> int:
    widths = Counter(len(cells) for _line, cells in records if any(cells))
    return widths.total() - max(widths.values(), default=0)


def _is_padded(sample: list[str], delimiter: str) -> bool:
    """Whether the file was typed as `a, b, c`, judging by its first and widest line of cells."""
    first = max(sample[:2], key=lambda line: min(2, line.count(delimiter)), default="")
    return 0 < first.count(delimiter) == first.count(delimiter + " ")


def _words(line: str) -> list[str]:
    return [quoted or bare for quoted, bare in _WORD.findall(line)]


def _evenness(widths: list[int]) -> float:
    """How much rows of these widths look like a table, from 0 to 1."""
    split = Counter(width for width in widths if width > 1)
    return (split.total() + max(split.values())) / (2 * len(widths)) if split else 0


def _find_delimiter(sample: list[str]) -> str:
    rows = {mark: list(csv.reader(sample, delimiter=mark)) for mark in DELIMITERS}
    rows[SPACES] = [_words(line) for line in sample]
    evenness = {mark: _evenness([len(cells) for cells in rows[mark]]) for mark in rows}
    named = {
        mark: max((sum(map(is_usual_name, cells[:200])) for cells in rows[mark][:12]), default=0)
        for mark in rows
    }
    best = max(DELIMITERS, key=lambda mark: (named[mark] > 1, evenness[mark]))
    # WMT separates by any mix of tabs and spaces. Only a header can tell that from running text.
    if any(set(words) >= _WMT_HEADER for words in rows[SPACES][:1] if "," not in sample[0]):
        return SPACES
    if named[SPACES] > 1 >= named[best] and evenness[SPACES] >= max(evenness[best], 0.9):
        return SPACES
    return best if evenness[best] else ","
