"""A table in memory, as columns of text that remember their lines."""

from array import array
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from evalhub.criteria import Criterion
from evalhub.errors import InputError
from evalhub.formats.cells import Record, as_name, as_number, as_text, is_no_value
from evalhub.formats.names import bare_name, plain_name
from evalhub.formats.table import Table
from evalhub.i18n import _
from evalhub.progress import Progress, no_progress
from evalhub.study import Design

_CELLS_A_CHUNK = 20_000
_MOST_SHARED = 50_000
_LONGEST_LABEL = 30


def per_value(values: pd.Series, function: Callable[[Any], Any], dtype: Any = object) -> pd.Series:
    """`values.map(function)`, calling the function once for each distinct value."""
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    mapped = np.fromiter(map(function, distinct), dtype=dtype, count=len(distinct))
    return pd.Series(mapped[codes], index=values.index, dtype=dtype)


def numbers(values: pd.Series) -> pd.Series:
    """Floats, NaN where a cell holds no number."""
    return per_value(values, as_number).astype(float)


def joined(frame: pd.DataFrame, names: Sequence[str], separator: str = "/") -> pd.Series:
    """Several columns as one, with one string for each distinct combination."""
    if len(names) == 1:
        return frame[names[0]]
    codes = frame.groupby(list(names), sort=False, dropna=False).ngroup().to_numpy()
    firsts = frame[list(names)].iloc[np.unique(codes, return_index=True)[1]].to_numpy()
    labels = np.array([separator.join(map(str, row)) for row in firsts], dtype=object)
    return pd.Series(labels[codes], index=frame.index, dtype=object)


class Sheet:
    """Made from a frame whose index is each row's line. Its own rows are numbered from 0."""

    def __init__(self, table: Table, frame: pd.DataFrame) -> None:
        self.table = table
        self.file = table.file
        self.lines = frame.index.to_numpy()
        self.frame = frame.set_axis(table.columns, axis="columns").reset_index(drop=True)
        self._trimmed: dict[str, pd.Series] = {}
        self._answers: dict[str, pd.Series] = {}
        backwards = table.columns[::-1]
        self._by_spelling = {plain_name(bare_name(column)): column for column in backwards}
        self._by_spelling |= {plain_name(column): column for column in backwards}

    @classmethod
    def read(cls, table: Table, progress: Progress = no_progress) -> "Sheet":
        frame = _frame(table.rows(), len(table.columns), table.has_keys, progress)
        return cls(table, frame)

    @classmethod
    def of(cls, file: str, header: Sequence[str], records: Iterable[Record]) -> "Sheet":
        return cls.read(Table(file, records, header))

    def reshaped(self, frame: pd.DataFrame) -> "Sheet":
        """A sheet of other columns, whose index holds the numbers of this one's rows."""
        table = Table(self.file, [], list(frame.columns))
        return Sheet(table, frame.set_axis(self.lines[frame.index]))

    @property
    def columns(self) -> list[str]:
        return self.table.columns

    def __len__(self) -> int:
        return len(self.frame)

    def __getitem__(self, column: str) -> pd.Series:
        """The column without the spaces around its cells."""
        if column not in self._trimmed:
            self._trimmed[column] = per_value(self.frame[column], as_name)
        return self._trimmed[column]

    def release(self) -> None:
        self.frame = pd.DataFrame()
        self._trimmed.clear()
        self._answers.clear()

    def named(self, *names: str) -> str | None:
        """The first of these columns that the sheet has, in any spelling."""
        return next(filter(None, map(self._by_spelling.get, map(plain_name, names))), None)

    def answers(self, column: str) -> pd.Series:
        """How often each value stands in the column, leaving gaps out."""
        if column not in self._answers:
            counts = self[column].value_counts(sort=False)
            self._answers[column] = counts[[not is_no_value(value) for value in counts.index]]
        return self._answers[column]

    def is_numeric(self, column: str) -> bool:
        """Whether most cells are numbers. The others are then mistakes, to be named later."""
        counts = self.answers(column)
        numeric = [as_number(value) is not None for value in counts.index]
        return bool(counts[numeric].sum() * 2 > counts.sum())

    def holds_labels(self, column: str) -> bool:
        """Whether its values are few or short, unlike texts and comments."""
        values = self.answers(column).index
        is_short = max(map(len, values), default=0) <= _LONGEST_LABEL
        return len(values) > 0 and (
            len(values) * 5 <= len(self) or (is_short and len(values) <= 50)
        )

    def holds_lists(self, column: str) -> bool:
        values = self.answers(column).index
        return len(values) > 0 and all(value.startswith("[") for value in values)

    def error(self, message: str, row: int | None = None) -> InputError:
        line = self.table.header_line if row is None else int(self.lines[row])
        return InputError(message, file=self.file, line=line or None)

    def unclear(self, *roles: str) -> InputError:
        message = _(
            "The layout of this table is unclear. Its columns are: %(columns)s. "
            "Say what they hold with %(flags)s. Where each criterion, rater or system has a "
            "column of its own, repeat value, rater or system for each."
        )
        flags = " ".join(f"--column {role}=NAME" for role in roles)
        return self.error(message % {"columns": self.table.listed(), "flags": flags})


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


@dataclass
class Found:
    """A file's judgments, a row for each value, indexed by the numbers of the sheet's rows.

    Columns bear the names of observations and outputs, and hold text. `pair` is the language pair.
    """

    sheet: Sheet
    rows: pd.DataFrame
    layout: str
    protocol: str = ""
    """Set where the layout shows it."""
    criteria: dict[str, Criterion] = field(default_factory=dict)
    """Those whose level the layout shows."""
    tags: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    options: dict[str, Any] = field(default_factory=dict)
    design: Design | None = None
    """Our own export carries it whole."""
    roles: dict[str, list[str]] = field(default_factory=dict)
    """The columns that were read, where a caller may choose others."""
    headers: dict[str, str] = field(default_factory=dict)
    """Of the column that holds each criterion's values. It may say which way is better."""


def text_frame(columns: Mapping[str, Any]) -> pd.DataFrame:
    return pd.DataFrame(columns, dtype=object, copy=False)


def stacked(frames: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """Frames cut from one sheet, in the order of its rows."""
    parts = list(frames)
    return parts[0] if len(parts) == 1 else pd.concat(parts).sort_index(kind="stable")


def one_row_a_system(rows: pd.DataFrame) -> pd.DataFrame:
    """WMT writes `A+B` where two systems gave one output. `Command R+` is just a name."""

    def systems(name: str) -> list[str]:
        return sorted(parts) if all(parts := name.split("+")) else [name]

    if not any(len(systems(name)) > 1 for name in rows["system"].unique()):
        return rows
    split = per_value(rows["system"], systems)
    rows = rows.assign(system=split.map("+".join))
    return rows.assign(output=joined(rows, ["item", "system"], "\x1f"), system=split).explode(
        "system"
    )
