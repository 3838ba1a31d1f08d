"""The rows of JSON Lines, of a JSON array, or of mappings in memory."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from evalhub.core.i18n import _
from evalhub.errors import InputError, Setting
from evalhub.formats import limits
from evalhub.formats.cells import Record
from evalhub.formats.text import FilePath, TextFile

Objects = Callable[[], Iterable[tuple[int, Any]]]

COLUMNS = "[columns]"
_MOST_INNER_COLUMNS = 40
_SUSPECT_ESCAPE = re.compile(r"\\u(?:[dD][89a-fA-F]|0000)")
_SURROGATE = re.compile("[\ud800-\udfff]")
_BETWEEN_VALUES = re.compile(r"[\s,]*")


def check_nesting(value: Any, file: FilePath, line: int | None) -> None:
    level = [value]
    for _depth in range(limits.NESTING + 1):
        level = [
            inner
            for outer in level
            if isinstance(outer, dict | list)
            for inner in (outer.values() if isinstance(outer, dict) else outer)
        ]
        if not level:
            return
    raise limits.too_deep(file, line)


def parse_json(text: str, file: FilePath, line: int) -> Any:
    try:
        value = json.loads(text)
    except RecursionError:
        raise limits.too_deep(file, line) from None
    except ValueError as error:
        message = _("This is not valid JSON (%(reason)s). Mend the line, or remove it.")
        values = {"reason": getattr(error, "msg", error)}
        line += getattr(error, "lineno", 1) - 1
        raise InputError(message % values, file=file, line=line) from error
    if text.count("[") + text.count("{") > limits.NESTING:
        check_nesting(value, file, line)
    return storable(value) if _SUSPECT_ESCAPE.search(text) else value


def storable(value: Any) -> Any:
    """Without NULs, and without the half emoji that ends an output which was cut short."""
    if isinstance(value, dict):
        return {storable(key): storable(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(storable, value))
    if isinstance(value, str):
        return _SURROGATE.sub("\ufffd", value).replace("\0", "")
    return value


def json_objects(file: TextFile, first_line: str, rows: str = "") -> Objects:
    """A way to go through the file's records, each with its line.

    `rows` leads to them in one document, such as `data.instances`. A step `*` takes every key, and
    keeps it in a column `key`. A last step `[columns]` reads a list or an object for each column.
    """
    if first_line.startswith("{") and first_line.endswith("}"):

        def objects() -> Iterator[tuple[int, Any]]:
            numbered = ((line, text) for line, text in enumerate(file.lines(), 1) if text.strip())
            return ((line, parse_json(text, file.path, line)) for line, text in numbered)
    else:
        values = _array(file)

        def objects() -> Iterator[tuple[int, Any]]:
            return iter(values)

    if not rows:
        return objects
    steps = rows.split(".")
    found = [(line, row) for line, value in objects() for row in _records_at(value, steps, {})]
    if not found:
        message = _("There are no records under %(path)s.") % {"path": rows}
        raise InputError(message, file=file.path, settings=[Setting("rows")])
    return lambda: found


def _records_at(value: Any, steps: list[str], keys: dict[str, str]) -> Iterator[dict[str, Any]]:
    if isinstance(value, list) and (steps or all(isinstance(one, dict) for one in value)):
        for inner in value:
            yield from _records_at(inner, steps, keys)
    elif not steps:
        yield keys | (value if isinstance(value, dict) else {"value": value})
    elif not isinstance(value, dict):
        return
    elif steps == [COLUMNS]:
        yield from (keys | row for row in _transposed(value))
    elif steps[0] == "*":
        name = f"key {len(keys) + 1}" if keys else "key"
        for key, inner in value.items():
            yield from _records_at(inner, steps[1:], keys | {name: key})
    else:
        # A key may itself hold dots.
        for end in (n for n in range(1, len(steps) + 1) if ".".join(steps[:n]) in value):
            yield from _records_at(value[".".join(steps[:end])], steps[end:], keys)


def _transposed(columns: dict[str, Any]) -> Iterable[dict[str, Any]]:
    rows: dict[Any, dict[str, Any]] = {}
    for name, cells in columns.items():
        if isinstance(cells, dict | list):
            for index, cell in cells.items() if isinstance(cells, dict) else enumerate(cells):
                rows.setdefault(index, {})[name] = cell
    return rows.values()


def _array(file: TextFile) -> list[tuple[int, Any]]:
    if sum(map(len, file.lines())) > limits.JSON_ARRAY_CHARACTERS:
        message = _("This JSON array is too large to read at once. Save it as JSON Lines.")
        raise InputError(message, file=file.path)
    text = "\n".join(file.lines())
    values = parse_json(text, file.path, 1)
    if not isinstance(values, list):
        return [(1, values)]
    return list(zip(_starting_lines(text), values, strict=False))


def _starting_lines(array: str) -> Iterator[int]:
    decoder = json.JSONDecoder()
    line, counted, end = 1, 0, array.index("[") + 1
    while (gap := _BETWEEN_VALUES.match(array, end)) and array[gap.end()] != "]":
        line += array.count("\n", counted, gap.end())
        counted = gap.end()
        yield line
        end = decoder.raw_decode(array, counted)[1]


class ObjectRows:
    """Objects as rows. A small object inside one also gives columns, such as `human.fluency`."""

    def __init__(self, objects: Objects, file: FilePath) -> None:
        self.objects = objects
        keys: dict[Any, dict[Any, None]] = {}
        self._count = 0
        for line, row in objects():
            self._count += 1
            if not isinstance(row, Mapping):
                message = _('Each row must be an object, such as {"item": 1, "output": "text"}.')
                raise InputError(message, file=file, line=line)
            for key, value in row.items():
                inner = keys.setdefault(key, {})
                if type(value) is dict and len(inner) <= _MOST_INNER_COLUMNS:
                    inner.update(dict.fromkeys(value))
            if len(keys) > limits.COLUMNS:
                raise limits.too_many_columns(file, line)
        self._keys = list(keys)
        self._inner = [
            (key, name)
            for key, inner in keys.items()
            if len(inner) <= _MOST_INNER_COLUMNS
            for name in inner
        ]
        self.header = [*map(str, self._keys), *(f"{key}.{name}" for key, name in self._inner)]

    def __length_hint__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Record]:
        for line, row in self.objects():
            cells = list(map(row.get, self._keys))
            for key, name in self._inner:
                cells.append(row[key].get(name) if type(row.get(key)) is dict else None)
            yield line, cells
