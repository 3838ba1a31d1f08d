"""Records inside cells, opened into rows.

`a.b` is the key `b` of the object in column `a`. `a[]` gives a row for each element of a list, and
`a.{system}` one for each key. `a[{part}]` also keeps each element's place, from 1. Lists that are
opened together run side by side. A list may also be typed, as in `4, 2, 5`.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from evalhub.formats import limits
from evalhub.formats.cells import as_number, as_text
from evalhub.formats.judgments.sheet import Sheet, per_value, text_frame
from evalhub.formats.material import structured

_EACH_KEY = re.compile(r"\.(\{\w+\})(?=[.\[]|$)")
_EACH_ELEMENT = re.compile(r"\[(\{\w+\})?\]")
_BOUNDARY = re.compile(r"[.\[]")


def records_in(sheet: Sheet, column: str) -> list[Any]:
    return per_value(sheet.frame[column], structured).tolist()


def opened(sheet: Sheet, paths: Iterable[str]) -> Sheet:
    """The sheet with a column for each path that leads anywhere, and one for each placeholder."""
    wanted = [path for path in dict.fromkeys(paths) if path not in sheet]
    walk = _Walk(sheet, wanted)
    if not walk.cells:
        return sheet
    while walk.step():
        pass
    kept = {*wanted, *walk.added}
    columns = {
        name: list(map(as_text, cells)) for name, cells in walk.cells.items() if name in kept
    }
    containers = [name for name in sheet.columns if name in walk.cells]
    shaped = sheet.reshaped(sheet.frame.drop(columns=containers).iloc[walk.rows])
    return shaped.with_columns(text_frame(columns).to_dict("series"))


def _starts(path: str) -> Iterator[str]:
    """What a path could go on from, the longest first."""
    return (path[: match.start()] for match in reversed(list(_BOUNDARY.finditer(path))))


def _typed_lists(sheet: Sheet, column: str) -> list[list[str]] | None:
    """A comma may be a decimal one, so it separates only where nothing else does."""
    # Beside a column `Q`, `Q[{system}]` may be a pattern for headers.
    if any(name.startswith(f"{column}[") for name in sheet.columns):
        return None
    cells = sheet.answers(column).index
    marks = [mark for mark in ";|," if any(mark in cell for cell in cells)]
    words = [word for cell in cells for word in cell.split()]
    are_spaced = len(words) > len(cells) and all(
        word[-1].isdigit() and as_number(word) is not None for word in words
    )
    if not (marks or are_spaced):
        return None
    mark = None if are_spaced else marks[0]
    return [[one.strip() for one in cell.split(mark)] if cell else [] for cell in sheet[column]]


class _Walk:
    def __init__(self, sheet: Sheet, paths: list[str]) -> None:
        self.sheet = sheet
        self.paths = paths
        self.rows = np.arange(len(sheet))
        self.cells: dict[str, list[Any]] = {}
        self.added: set[str] = set()
        for path in paths:
            start = next((name for name in _starts(path) if name in sheet), None)
            if start and start not in self.cells:
                cells = records_in(sheet, start)
                if any(isinstance(cell, dict | list) for cell in cells):
                    self.cells[start] = cells
                elif _EACH_ELEMENT.fullmatch(path, len(start)) and (
                    lists := _typed_lists(sheet, start)
                ):
                    self.cells[start] = lists

    def step(self) -> bool:
        """Go one step along every path. Keys are taken first, since that adds no rows."""
        pending = [
            (start, path[len(start) :])
            for path in self.paths
            if path not in self.cells
            and (start := next((name for name in _starts(path) if name in self.cells), ""))
        ]
        taken = [self._take_key(start, rest) for start, rest in pending]
        if any(taken):
            return True
        for form in (_EACH_KEY, _EACH_ELEMENT):
            steps = {(start, m[0], m[1]) for start, rest in pending if (m := form.match(rest))}
            if steps:
                name = min(placeholder or "" for _start, _step, placeholder in steps)
                own = sorted(one for one in steps if form is _EACH_ELEMENT or one[2] == name)
                self._spread(own, by_key=form is _EACH_KEY)
                return True
        return False

    def _take_key(self, start: str, rest: str) -> bool:
        if not rest.startswith(".") or _EACH_KEY.match(rest):
            return False
        objects = [cell if isinstance(cell, dict) else {} for cell in self.cells[start]]
        keys = dict.fromkeys(key for one in objects for key in one)
        named = [key for key in (rest[1:], *_starts(rest[1:])) if key in keys][:1]
        # A pattern such as `scores.{system}_fluency` is matched later, against all the keys.
        new = [key for key in named or keys if f"{start}.{key}" not in self.cells]
        for key in new:
            self.cells[f"{start}.{key}"] = [one.get(key) for one in objects]
        if not named:
            self.added |= {f"{start}.{key}" for key in new}
        return bool(new)

    def _spread(self, steps: list[tuple[str, str, str | None]], by_key: bool) -> None:
        entries = {
            start + step: [_entries(cell, by_key) for cell in self.cells[start]]
            for start, step, _placeholder in steps
        }
        taken = [
            (row, key)
            for row, own in enumerate(zip(*entries.values(), strict=True))
            for key in dict.fromkeys(key for one in own for key in one)
        ]
        if len(taken) > limits.ROWS:
            raise limits.too_many_rows(self.sheet.places["_file"].iloc[0])
        self.rows = self.rows[[row for row, _key in taken]]
        self.cells = {name: [own[row] for row, _key in taken] for name, own in self.cells.items()}
        self.cells |= {name: [own[row].get(k) for row, k in taken] for name, own in entries.items()}
        for _start, _step, placeholder in steps:
            if placeholder:
                self.cells[placeholder] = [key for _row, key in taken]
                self.added.add(placeholder)


def _entries(cell: Any, by_key: bool) -> dict[Any, Any]:
    if by_key:
        return cell if isinstance(cell, dict) else {}
    if isinstance(cell, list):
        return dict(enumerate(cell, 1))
    return {} if cell in (None, "") else {1: cell}
