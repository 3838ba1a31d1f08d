"""A table in memory, as columns of text that remember their lines."""

from array import array
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from evalhub.core.i18n import _
from evalhub.core.progress import Progress, no_progress
from evalhub.errors import InputError, Setting
from evalhub.formats.cells import Record, as_name, as_number, as_text, is_no_value
from evalhub.formats.names import bare_name, plain_name
from evalhub.formats.table import Table

_CELLS_A_CHUNK = 20_000
_MOST_SHARED = 50_000


def per_value(values: pd.Series, function: Callable[[Any], Any], dtype: Any = object) -> pd.Series:
    """`values.map(function)`, calling the function once for each distinct value."""
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    mapped = np.fromiter(map(function, distinct.tolist()), dtype=dtype, count=len(distinct))
    return pd.Series(mapped[codes], index=values.index, dtype=dtype)


def numbers(values: pd.Series) -> pd.Series:
    """Floats, NaN where a cell holds no number."""
    return per_value(values, as_number).astype(float)


def joined(frame: pd.DataFrame, names: Sequence[str], separator: str = "/") -> pd.Series:
    """Several columns as one, with one string for each distinct combination."""
    if len(names) == 1:
        return frame[names[0]]
    codes = frame.groupby(list(names), sort=False, dropna=False).ngroup().to_numpy()
    firsts = np.unique(codes, return_index=True)[1]
    texts = (map(str, frame[name].iloc[firsts].tolist()) for name in names)
    labels = np.fromiter(map(separator.join, zip(*texts, strict=True)), object, len(firsts))
    return pd.Series(labels[codes], index=frame.index, dtype=object)


class Sheet:
    """Rows count from 0. `places` has the `_file`, `_line` and `_row` that each came from."""

    def __init__(
        self, frame: pd.DataFrame, places: pd.DataFrame, unnamed: Iterable[str] = ()
    ) -> None:
        self.frame = frame
        self.places = places
        self.unnamed = set(unnamed)
        """Columns without a header, or not in the file at all, such as `file`."""
        self.has_keys = False
        """Whether the cells came from objects, and so were never guarded against formulas."""
        self._trimmed: dict[str, pd.Series] = {}
        self._answers: dict[str, pd.Series] = {}
        self._codes: dict[str, np.ndarray] = {}
        self.columns: list[str] = list(frame.columns)
        backwards = self.columns[::-1]
        self._by_spelling = {plain_name(bare_name(column)): column for column in backwards}
        self._by_spelling |= {plain_name(column): column for column in backwards}
        self._by_spelling.pop("", None)

    @classmethod
    def read(cls, table: Table, progress: Progress = no_progress) -> "Sheet":
        return cls.of_frame(
            table, _frame(table.rows(), len(table.columns), table.has_keys, progress)
        )

    @classmethod
    def of_frame(cls, table: Table, frame: pd.DataFrame) -> "Sheet":
        """From a frame of text whose index is each row's line."""
        places = pd.DataFrame({"_line": frame.index.to_numpy(), "_row": range(len(frame))})
        places["_file"] = pd.Series(table.file, index=places.index, dtype=object)
        cells = frame.set_axis(table.columns, axis="columns").reset_index(drop=True)
        sheet = cls(cells, places, table.unnamed)
        sheet.has_keys = table.has_keys
        return sheet

    @classmethod
    def of(cls, file: str, header: Sequence[str], records: Iterable[Record]) -> "Sheet":
        return cls.read(Table(file, records, header))

    @classmethod
    def stacked(cls, sheets: Sequence["Sheet"]) -> "Sheet":
        """One below the other, with the first one's spelling of each column."""
        first = sheets[0]
        if len(sheets) == 1:
            return first
        usual = {plain_name(name): name for name in first.columns[::-1]}
        frames = [
            sheet.frame.rename(columns=lambda name, own=sheet: _respelt(name, own, first, usual))
            for sheet in sheets
        ]
        frame = pd.concat(frames, ignore_index=True).fillna("")
        places = pd.concat([sheet.places for sheet in sheets], ignore_index=True)
        return cls(frame, places.assign(_row=range(len(frame))), first.unnamed)

    def reshaped(self, frame: pd.DataFrame) -> "Sheet":
        """A sheet of other columns, whose index holds the numbers of this one's rows."""
        places = self.places.iloc[frame.index].reset_index(drop=True)
        return Sheet(frame.reset_index(drop=True), places, self.unnamed)

    def with_columns(self, columns: Mapping[str, Any], unnamed: bool = False) -> "Sheet":
        added = text_frame(
            {name: pd.Series(cells, self.frame.index, object) for name, cells in columns.items()}
        )
        frame = pd.concat([self.frame.drop(columns=list(columns), errors="ignore"), added], axis=1)
        return Sheet(frame, self.places, self.unnamed | (set(columns) if unnamed else set()))

    def __len__(self) -> int:
        return len(self.frame)

    def __contains__(self, column: str) -> bool:
        return column in self.frame

    def __getitem__(self, column: str) -> pd.Series:
        """The column without the spaces around its cells."""
        if column not in self._trimmed:
            self._trimmed[column] = per_value(self.frame[column], as_name)
        return self._trimmed[column]

    def named(self, *names: str) -> str | None:
        """The first of these columns that the sheet has, in any spelling."""
        found = (n if n in self else self._by_spelling.get(plain_name(n)) for n in names)
        return next(filter(None, found), None)

    def column(self, name: str) -> str:
        if not (column := self.named(name)):
            raise self.lacks(name)
        return column

    def lacks(self, name: str) -> InputError:
        message = _("There is no column %(name)s. The columns are: %(columns)s.")
        shown = [column for column in self.columns if column not in self.unnamed]
        return self.error(message % {"name": name, "columns": listed(shown, 50)})

    def answers(self, column: str) -> pd.Series:
        """How often each value stands in the column, leaving gaps out."""
        if column not in self._answers:
            counts = self[column].value_counts(sort=False)
            self._answers[column] = counts[
                [not is_no_value(value) for value in counts.index.tolist()]
            ]
        return self._answers[column]

    def codes(self, *columns: str) -> np.ndarray:
        """A number for each distinct combination of these columns' cells, from 0."""
        codes = np.zeros(len(self), dtype=np.int64)
        for column in columns:
            if column not in self._codes:
                self._codes[column] = pd.factorize(self[column])[0]
            own = self._codes[column]
            codes = pd.factorize(codes * (own.max(initial=0) + 1) + own)[0]
        return codes

    def distinct(self, *columns: str) -> int:
        return int(self.codes(*columns).max(initial=-1)) + 1

    def error(self, message: str, row: int | None = None, *settings: Setting) -> InputError:
        if not len(self):
            return InputError(message, settings=settings)
        file, line = self.places[["_file", "_line"]].iloc[row or 0]
        return InputError(
            message, file=file, line=None if row is None else int(line), settings=settings
        )


def _respelt(name: str, own: Sheet, first: Sheet, usual: Mapping[str, str]) -> str:
    other = usual.get(plain_name(name), name)
    return name if name in first or other in own else other


def listed(names: Iterable[str], most: int = 8) -> str:
    """Names for a message."""
    shown = [name[:60] for name in names]
    return ", ".join(shown[:most]) + (f" (+{len(shown) - most})" if shown[most:] else "")


def _frame(records: Iterable[Record], width: int, typed: bool, progress: Progress) -> pd.DataFrame:
    """Equal cells share one string, which keeps a million rows small.

    Chunks are arrays because the garbage collector would walk long lists again and again.
    """
    lines = array("q")
    chunks = [[np.empty(0, dtype=object)] for _column in range(width)]
    seen: list[dict[str, str]] = [{} for _column in range(width)]
    records = iter(records)
    while chunk := list(islice(records, max(100, _CELLS_A_CHUNK // width))):
        lines.extend(line for line, _cells in chunk)
        by_column = zip(*(cells for _line, cells in chunk), strict=True)
        for column, known, cells in zip(chunks, seen, by_column, strict=False):
            texts = list(map(as_text, cells)) if typed else cells
            column.append(np.fromiter(map(known.setdefault, texts, texts), object, len(texts)))
            if len(known) > _MOST_SHARED:
                known.clear()
        progress(_("Reading judgments"), len(lines), 0)
    columns = {number: np.concatenate(chunks.pop(0)) for number in range(width)}
    return pd.DataFrame(columns, index=np.array(lines), dtype=object, copy=False)


def text_frame(columns: Mapping[str, Any]) -> pd.DataFrame:
    return pd.DataFrame(columns, dtype=object, copy=False)


def stacked(frames: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """Frames cut from one sheet, in the order of its rows."""
    parts = list(frames)
    return parts[0] if len(parts) == 1 else pd.concat(parts).sort_index(kind="stable")
