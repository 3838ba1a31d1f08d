"""Whole studies as JSON, so that a release's report can be computed again exactly.

It follows the fields of `Study`, so whatever is added to a study is carried without a word here.
"""

import hashlib
import json
import math
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from pathlib import Path, PurePosixPath
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np
import pandas as pd

from evalhub.core.i18n import _
from evalhub.core.phrases import Phrase, phrase
from evalhub.core.study import Study
from evalhub.core.version import __version__
from evalhub.errors import InputError
from evalhub.formats import limits
from evalhub.formats.workbook import check_zip

STUDY_FILE, JUDGMENTS_FILE = "study.json", "judgments.csv"
_MARK = b'{"evalhub_release":'
_DAMAGE = (ValueError, TypeError, KeyError, AttributeError, RecursionError)


def dump_studies(studies: Mapping[str, Study], judgments: Mapping[str, Path]) -> bytes:
    """`judgments` has each study's file of judgments, which can then stand for the study."""
    stored = {
        "evalhub_release": __version__,
        "judgments": {name: _digest(path) for name, path in judgments.items()},
        "studies": {name: _encoded(study) for name, study in studies.items()},
    }
    return json.dumps(stored, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")


def as_stored(study: Study) -> Study:
    """What `released_studies` will give for it."""
    return _decoded(json.loads(json.dumps(_encoded(study))), Study)


def released_studies(path: Path) -> dict[str, Study] | None:
    """The studies of a release's folder, zip or `study.json`; None for any other file.

    A release's own file of judgments gives its study too, for as long as nobody has changed it.
    """
    if path.name == JUDGMENTS_FILE:
        return _study_of_judgments(path)
    content = _content(path / STUDY_FILE if path.is_dir() else path)
    return None if content is None else _studies(content, path)[0]


def changed_judgments(folder: Path) -> list[Path]:
    """The files of judgments in a release's folder that are not as they were released."""
    content = _content(folder / STUDY_FILE) if folder.is_dir() else None
    digests = json.loads(content)["judgments"].values() if content else ()
    files = [*folder.glob(JUDGMENTS_FILE), *folder.glob(f"*/{JUDGMENTS_FILE}")] if content else []
    return [path for path in files if _digest(path) not in digests]


def _study_of_judgments(path: Path) -> dict[str, Study] | None:
    for folder in path.resolve().parents[:2] if path.is_file() else ():
        if content := _content(folder / STUDY_FILE):
            studies, digests = _studies(content, folder / STUDY_FILE)
            own = _digest(path)
            return next(({"": studies[name]} for name in studies if digests.get(name) == own), None)
    return None


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _content(path: Path) -> bytes | None:
    if not path.is_file():
        return None
    if path.suffix.lower() == ".zip":
        return _zipped(path)
    with path.open("rb") as file:
        return _MARK + file.read() if file.read(len(_MARK)) == _MARK else None


def _zipped(path: Path) -> bytes | None:
    try:
        with zipfile.ZipFile(path) as archive:
            names = [name for name in archive.namelist() if PurePosixPath(name).name == STUDY_FILE]
            if len(names) != 1:
                return None
            check_zip(archive, limits.UNZIPPED_BYTES, path)
            content = archive.read(names[0])
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        return None
    return content if content.startswith(_MARK) else None


def _studies(content: bytes, path: Path) -> tuple[dict[str, Study], dict[str, str]]:
    try:
        stored = json.loads(content)
        studies = {name: _decoded(one, Study) for name, one in stored["studies"].items()}
        return studies, dict(stored["judgments"])
    except _DAMAGE:
        message = _(
            "This release is damaged, or was made by a later version of EvalHub. Fetch it again,"
            " or install the version that its README names."
        )
        raise InputError(message, file=path) from None


def _encoded(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, pd.DataFrame):
        return {name: _column(column) for name, column in value.items()}
    if is_dataclass(value):
        return {field.name: _encoded(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, Phrase):
        return {"$phrase": value.message, "values": _encoded(value.values)}
    if isinstance(value, Mapping):
        if all(isinstance(key, str) and not key.startswith("$") for key in value):
            return {key: _encoded(entry) for key, entry in value.items()}
        return {"$pairs": _encoded(list(value.items()))}
    if isinstance(value, list | tuple):
        return list(map(_encoded, value))
    if isinstance(value, float) and not math.isfinite(value):
        return {"$float": str(value)}
    return value


def _column(column: pd.Series) -> dict[str, Any]:
    cells = column.astype(object).where(column.notna(), None).tolist()
    is_plain = column.dtype == "str" or column.dtype.kind in "bi"
    return {"type": str(column.dtype), "cells": cells if is_plain else _encoded(cells)}


def _decoded(value: Any, kind: Any = Any) -> Any:
    if value is None:
        return None
    if isinstance(kind, UnionType):
        kind = next(one for one in get_args(kind) if one is not type(None))
    if kind is pd.DataFrame:
        return pd.DataFrame({name: _series(column) for name, column in value.items()})
    if isinstance(kind, type) and is_dataclass(kind):
        kinds = get_type_hints(kind)
        return kind(**{name: _decoded(entry, kinds[name]) for name, entry in value.items()})
    if isinstance(value, list | dict):
        return _container(value, kind)
    return value


def _container(value: list[Any] | dict[str, Any], kind: Any) -> Any:
    inner = next((one for one in reversed(get_args(kind)) if one is not ...), Any)
    if isinstance(value, list):
        entries = [_decoded(entry, inner) for entry in value]
        return tuple(entries) if get_origin(kind) is tuple else entries
    if "$phrase" in value:
        return phrase(value["$phrase"], **_decoded(value["values"]))
    if "$float" in value:
        return float(value["$float"])
    if "$pairs" in value:
        return {key: _decoded(entry, inner) for key, entry in value["$pairs"]}
    return {key: _decoded(entry, inner) for key, entry in value.items()}


def _series(column: Mapping[str, Any]) -> pd.Series:
    cells = [_decoded(cell) if isinstance(cell, list | dict) else cell for cell in column["cells"]]
    return pd.Series(cells, dtype=column["type"])
