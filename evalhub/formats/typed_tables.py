"""Rows with one type in each column, as Arrow needs them for Parquet and for `datasets`."""

import json
import math
import pickle
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from itertools import islice
from typing import Any

from evalhub.core.i18n import _
from evalhub.errors import InputError

Shape = str | list[Any] | dict[str, Any] | None
"""`bool`, `int64`, `float64` or `string`; a list of one shape; or a record. None while unseen."""
_SCALARS = {bool: "bool", int: "int64", float: "float64"}
_ROWS_A_GROUP = 20_000


def plain(value: Any) -> Any:
    """A value that JSON can hold, from one that may be numpy's or undefined."""
    if hasattr(value, "item"):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value.isoformat() if hasattr(value, "isoformat") else value


def widened(shape: Shape, value: Any) -> Shape:
    """The narrowest shape that also holds this value. Text holds anything."""
    value = plain(value)
    if value is None or shape == "string":
        return shape
    if isinstance(value, list | tuple) and isinstance(shape, list | None):
        inner = shape[0] if shape else None
        for entry in value:
            inner = widened(inner, entry)
        return [inner]
    if isinstance(value, Mapping) and value and isinstance(shape, dict | None):
        known = shape or {}
        return known | {str(key): widened(known.get(key), entry) for key, entry in value.items()}
    own = _SCALARS.get(type(value), "string")
    if shape in (None, own):
        return own
    return "float64" if shape in ("int64", "float64") and own in ("int64", "float64") else "string"


def shapes_of(rows: Iterable[Mapping[str, Any]], columns: Sequence[str]) -> dict[str, Shape]:
    shapes: dict[str, Shape] = dict.fromkeys(columns)
    for row in rows:
        for name in columns:
            shapes[name] = widened(shapes[name], row.get(name))
    return shapes


def shaped(value: Any, shape: Shape) -> Any:
    value = plain(value)
    if value is None:
        return None
    if isinstance(shape, list):
        return [shaped(entry, shape[0]) for entry in value]
    if isinstance(shape, dict):
        return {key: shaped(value.get(key), inner) for key, inner in shape.items()}
    if shape == "string" and not isinstance(value, str):
        return json.dumps(value, ensure_ascii=False, default=str)
    return float(value) if shape == "float64" else value


def writes_parquet() -> bool:
    return find_spec("pyarrow") is not None


def parquet(rows: Iterable[Mapping[str, Any]], columns: Sequence[str]) -> Iterator[bytes]:
    if not writes_parquet():
        raise InputError(_("Parquet needs pyarrow. Install the extra “parquet”, or take CSV."))
    return _parquet(iter(rows), columns)


def _parquet(rows: Iterator[Mapping[str, Any]], columns: Sequence[str]) -> Iterator[bytes]:
    """The types depend on every row, so the rows wait in a file rather than in memory."""
    arrow, files = import_module("pyarrow"), import_module("pyarrow.parquet")
    shapes: dict[str, Shape] = dict.fromkeys(columns)
    with tempfile.TemporaryFile() as spool, tempfile.TemporaryFile() as file:
        groups = 0
        while group := list(islice(rows, _ROWS_A_GROUP)):
            for row in group:
                shapes = {name: widened(shape, row.get(name)) for name, shape in shapes.items()}
            pickle.dump(group, spool)
            groups += 1
        spool.seek(0)
        schema = arrow.schema({name: _arrow_type(arrow, one) for name, one in shapes.items()})
        with files.ParquetWriter(file, schema) as writer:
            for _group in range(groups):
                typed = [shaped(row, shapes) for row in pickle.load(spool)]
                writer.write_table(arrow.Table.from_pylist(typed, schema))
        file.seek(0)
        yield from iter(partial(file.read, 2**18), b"")


def _arrow_type(arrow: Any, shape: Shape) -> Any:
    if isinstance(shape, list):
        return arrow.list_(_arrow_type(arrow, shape[0]))
    if isinstance(shape, dict):
        return arrow.struct({key: _arrow_type(arrow, inner) for key, inner in shape.items()})
    return arrow.type_for_alias(shape or "string")
