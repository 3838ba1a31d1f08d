"""A table's columns, and what their first cells look like."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from operator import itemgetter
from typing import Any

from evalhub.formats import material
from evalhub.formats.cells import as_number, as_text, as_truth
from evalhub.formats.names import plain_name
from evalhub.formats.table import Table
from evalhub.metrics.text import tokens

SAMPLE_ROWS = 1000
_DEEPEST_PATH = 6
_MOST_PATHS = 60
_NAME_WORDS = 8
_LABEL_WORDS = 4
_ADDRESS = re.compile(r"([a-z][a-z0-9+]*://|www\.)\S+", re.IGNORECASE)
_TIME = re.compile(r"[\d\s:./TZ+-]+(am|pm|utc)?", re.IGNORECASE)

Getter = Callable[[list[Any]], Any]


def getter(table: Table, name: str) -> Getter | None:
    """How to take a column from a row, or what a path such as `choices.0.text` leads to."""
    if name in table.columns:
        return itemgetter(table.columns.index(name))
    start = max((one for one in table.columns if name.startswith(f"{one}.")), key=len, default=None)
    if start is None:
        return None
    index, steps = table.columns.index(start), name[len(start) + 1 :].split(".")

    def get(cells: list[Any]) -> Any:
        value = material.structured(cells[index])
        for step in steps:
            if isinstance(value, list) and step.isdecimal() and int(step) < len(value):
                value = value[int(step)]
            else:
                value = value.get(step) if isinstance(value, dict) else None
        return value

    return get


@dataclass
class Column:
    name: str
    cells: list[Any]

    @cached_property
    def texts(self) -> list[str]:
        """A text for each row, empty where the cell is, or where it holds a record."""
        cells = map(material.unwrapped, self.cells)
        return ["" if isinstance(one, list | dict) else as_text(one).strip() for one in cells]

    @cached_property
    def filled(self) -> list[str]:
        return list(filter(None, self.texts))

    @cached_property
    def distinct(self) -> int:
        return len(set(self.filled))

    @cached_property
    def holds_records(self) -> bool:
        return any(
            isinstance(one, list | dict) and one for one in map(material.unwrapped, self.cells)
        )

    @cached_property
    def holds_dialogues(self) -> bool:
        first = material.structured(next(filter(None, self.cells), None))
        return material.is_dialogue(first) and not first[0].keys().isdisjoint(material.SPEAKER_KEYS)

    @property
    def holds_lists_of_texts(self) -> bool:
        lists = [cell for cell in self.cells if cell and not isinstance(cell, str)]
        return bool(lists) and all(
            isinstance(cell, list) and all(isinstance(text, str) for text in cell) for cell in lists
        )

    @property
    def is_empty(self) -> bool:
        return not (self.filled or self.holds_records)

    def _mostly(self, test: Callable[[str], Any]) -> bool:
        some = self.filled[:200]
        return bool(some) and 2 * sum(bool(test(text[:400])) for text in some) >= len(some)

    @cached_property
    def is_prose(self) -> bool:
        """Whether it holds phrases or more, and not numbers, times or single words."""
        return self._mostly(lambda text: len(tokens(text)) > 1 and not _TIME.fullmatch(text))

    @cached_property
    def is_long(self) -> bool:
        """Whether it holds whole sentences, which no id or name is."""
        return self._mostly(
            lambda text: (
                len(text.split()) > _NAME_WORDS
                or len(tokens(text)) > 4 * _NAME_WORDS
                or (len(tokens(text)) > 2 and text.endswith(tuple(".?!。？！")))
            )
        )

    @property
    def is_wordy(self) -> bool:
        """Whether it holds sentences, or phrases too long for a label."""
        return self.is_long or self._mostly(lambda text: len(tokens(text)) > _LABEL_WORDS)

    @property
    def holds_addresses(self) -> bool:
        return self._mostly(_ADDRESS.fullmatch)

    @cached_property
    def is_figure(self) -> bool:
        return self._mostly(lambda text: as_number(text) is not None or as_truth(text) is not None)

    def is_copy_of(self, other: "Column") -> bool:
        """Whether it has the same texts, but for case, spaces and punctuation."""
        pairs = list(islice(zip(self.texts, other.texts, strict=True), 100))
        return 10 * sum(_letters(a) == _letters(b) for a, b in pairs) >= 9 * len(pairs)

    def holds(self, other: "Column") -> bool:
        """Whether each of its texts has the other's within it."""
        pairs = islice(zip(self.texts, other.texts, strict=True), 100)
        return all(_letters(inner) in _letters(outer) for outer, inner in pairs)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())


class Sample:
    """The first rows of a table, by column."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.rows = [cells for _line, cells in islice(table.rows(), SAMPLE_ROWS)]
        self._columns: dict[str, Column] = {}

    def __getitem__(self, name: str) -> Column:
        if name not in self._columns:
            get = getter(self.table, name) or (lambda _cells: None)
            self._columns[name] = Column(name, list(map(get, self.rows)))
        return self._columns[name]

    def find(self, name: str) -> str | None:
        """The column or path that someone means by a name, whatever its case and spacing."""
        if name in self.table.columns or not self[name].is_empty:
            return name
        alike = [one for one in self.table.columns if plain_name(one) == plain_name(name)]
        return alike[0] if len(alike) == 1 and plain_name(name) else None

    @cached_property
    def names(self) -> list[str]:
        """The columns, and then the paths to the texts inside their records."""
        paths = (
            path
            for cells in self.rows[:1]
            for name, cell in zip(self.table.columns, cells, strict=True)
            for path in _paths(name, cell, _DEEPEST_PATH)
            if path != name and not (path == f"{name}.0" and len(cell) == 1)
        )
        return list(dict.fromkeys([*self.table.columns, *islice(paths, _MOST_PATHS)]))

    def keys(self, *names: str) -> list[tuple[str, ...]]:
        """What each row has in these columns."""
        return list(zip(*(self[name].texts for name in names), strict=True)) or [()] * len(
            self.rows
        )


def _paths(name: str, value: Any, depth: int) -> Iterator[str]:
    if isinstance(value, str):
        yield name
    elif depth and isinstance(value, dict):
        for key, inner in value.items():
            yield from _paths(f"{name}.{key}", inner, depth - 1)
    elif depth and isinstance(value, list):
        for index, inner in enumerate(value[:3]):
            yield from _paths(f"{name}.{index}", inner, depth - 1)
