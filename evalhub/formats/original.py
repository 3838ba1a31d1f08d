"""The results of an earlier study, which a campaign that repeats it is compared with."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from evalhub.core.i18n import _
from evalhub.errors import InputError
from evalhub.formats.text import TextFile, locate


class _Strict(BaseModel):
    model_config = ConfigDict(defer_build=True, extra="forbid", allow_inf_nan=False)


class _Pair(_Strict):
    better: str
    worse: str
    significant: bool


class _Criterion(_Strict):
    scores: dict[str, float]
    pairs: list[_Pair]


class OriginalResults(_Strict):
    title: str
    criteria: dict[str, _Criterion]


def read_originals(keys: Any, folder: Path, confined: bool) -> None:
    """In a campaign file's keys and its pairs', replace a file's name by its content."""
    if not isinstance(keys, dict):
        return
    pairs = keys.get("pairs")
    for own in (keys, *(pairs.values() if isinstance(pairs, dict) else ())):
        if isinstance(own, dict) and isinstance(own.get("original"), str):
            own["original"] = _read(locate(own["original"], folder, confined)).model_dump()


def _read(path: Path) -> OriginalResults:
    try:
        return OriginalResults.model_validate_json("\n".join(TextFile(path).lines()))
    except ValidationError:
        message = _("`original` must name the file original.json of a release.")
        raise InputError(message, file=path) from None
