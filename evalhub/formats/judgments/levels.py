"""What each criterion measures, which protocol that suggests, and the values in their types."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from evalhub.criteria import Criterion, Level
from evalhub.errors import InputError
from evalhub.formats.cells import as_number, as_truth, is_no_value
from evalhub.formats.directions import counts_faults
from evalhub.formats.judgments import vocabulary
from evalhub.formats.judgments.sheet import per_value
from evalhub.formats.names import plain_name
from evalhub.formats.scores import not_a_number
from evalhub.i18n import _, gettext_noop
from evalhub.phrases import phrase
from evalhub.protocols import load_protocol

LABEL_LEVELS = ("nominal", "text")
_WIDEST_SCALE = 10
_POINT_WITH_WORDS = re.compile(r"([0-9]{1,3})\s*(?:[-–=:.)(（]\s*[^\W\d].*|分)", re.DOTALL)
_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2},[0-9]{3}")
_PRESENCE = {"p": 1.0, "present": 1.0, "absent": 0.0, "not present": 0.0, "n": 0.0}


def _number(text: str) -> float | None:
    """Forms give `4 - good`, and spreadsheets `73%`."""
    if match := _POINT_WITH_WORDS.fullmatch(text):
        return float(match[1])
    return as_number(text.removesuffix("%"))


def _binary(text: str) -> float | None:
    truth = as_truth(text)
    return _PRESENCE.get(text.lower(), as_number(text)) if truth is None else float(truth)


def infer(name: str, values: pd.Series, has_systems: bool, header: str = "") -> Criterion:
    """A criterion from its name, its values and the header of their column alone."""
    counts = values.value_counts(sort=False)
    counts = counts[[not is_no_value(text) for text in counts.index]]
    parsed = np.array([_number(text) for text in counts.index], dtype=float)
    higher = not (counts_faults(name) or counts_faults(header))
    if has_systems and len(counts) and all(_binary(text) in (0, 1) for text in counts.index):
        return Criterion(name, "binary", higher, 0, 1)
    if counts[~np.isnan(parsed)].sum() * 2 <= counts.sum():
        return Criterion(name, "nominal")
    low, high = float(np.nanmin(parsed)), float(np.nanmax(parsed))
    is_whole = bool(np.nansum(parsed % 1) == 0)
    if has_systems and any(map(vocabulary.is_rank_name, (name, header))):
        return Criterion(name, "rank", False, 1)
    is_class = len(counts) <= 2 or (vocabulary.is_label_name(name) and len(counts) <= 20)
    if is_whole and is_class and not has_systems:
        return Criterion(name, "nominal")
    if low < 0 and high <= 0:
        return Criterion(name, "interval", maximum=0)  # A negated penalty: higher is better.
    if "mqm" in plain_name(name) and high <= 100 and np.nanmedian(parsed.repeat(counts)) > 50:
        higher = True  # No penalty, but the quality score that is made from it.
    if is_whole and high - low <= _WIDEST_SCALE and high <= _WIDEST_SCALE:
        return Criterion(name, "ordinal", higher)
    return Criterion(name, "interval", higher)


def guess_protocol(criteria: list[Criterion], rows: pd.DataFrame) -> str:
    names = {plain_name(criterion.name) for criterion in criteria}
    levels = {criterion.level for criterion in criteria}
    if {"sensible", "specific"} <= names and levels <= {"binary", "interval"}:
        return "ssa"
    if names == {"hter"}:
        return "post_edit"
    if levels == {"binary"} and len(names) == 1 and "part" in rows and (rows["part"] != "").all():
        return "pyramid"
    if levels == {"rank"}:
        return "ranking"
    if levels == {"nominal"}:
        return "classification"
    if levels == {"interval"}:
        values = per_value(rows["value"], _number).astype(float)
        if values.min() >= 0 and _WIDEST_SCALE < values.max() <= 100:
            return "direct_assessment"
    return "rating"


def in_protocol(criterion: Criterion, protocol: str, alone: bool, chosen: bool) -> Criterion:
    """The protocol's own criterion where it is the same one, or else one of its kind."""
    own = load_protocol(protocol).criteria()
    same = next((one for one in own if plain_name(one.name) == plain_name(criterion.name)), None)
    if same is None and alone and protocol == "pyramid":
        return next(one for one in own if one.level == "binary")
    if same is None and chosen and (alone or len(own) == 1):
        same = replace(own[0], name=criterion.name, label="")
    if same is None or (protocol == "rating" and not chosen):
        is_scale = chosen and criterion.level == "nominal" and own[0].level == "ordinal"
        return replace(criterion, level="ordinal") if is_scale else criterion
    if same.level == "ordinal":
        # The file does not say how many points its scale had, and may hold means.
        level: Level = "interval" if criterion.level == "interval" else "ordinal"
        higher = same.higher_is_better and criterion.higher_is_better
        return replace(same, level=level, higher_is_better=higher, minimum=None, maximum=None)
    if same.level == "interval" and not same.higher_is_better:
        # Other tools negate penalties, and leave an edit rate uncapped or in per cent.
        negated = criterion.maximum == 0
        return replace(same, higher_is_better=negated, minimum=None, maximum=None)
    return same


def typed(rows: pd.DataFrame, column: str, criterion: Criterion) -> pd.Series:
    """Labels as they are spelt, or floats. A gap is null, and anything else is refused."""
    cells = rows[column]
    if criterion.level in LABEL_LEVELS:
        return cells.mask(cells == "") if criterion.level == "nominal" else cells
    values = per_value(cells, _binary if criterion.level == "binary" else _number).astype(float)
    wrong = values.isna() & ~per_value(cells, is_no_value, bool)
    if wrong.any():
        row = rows.loc[wrong.idxmax()]
        raise not_a_number(row[column], criterion.name, row["_file"], int(row["_line"]))
    _check_separators(rows, cells)
    _check_range(rows, values, criterion)
    return values


def _check_separators(rows: pd.DataFrame, cells: pd.Series) -> None:
    distinct = cells.unique()
    commas = [text for text in distinct if "," in text]
    if commas and all(map(_THOUSANDS.fullmatch, commas)):
        others = [as_number(text) or 0 for text in distinct if "," not in text]
        if any("." in text for text in distinct) or max(others, default=0) > 100:
            message = _(
                "In “%(value)s” the comma may mark decimals or thousands. "
                "Save the numbers without separators of thousands."
            )
            raise _error(rows, (cells == commas[0]).idxmax(), message % {"value": commas[0]})


def _check_range(rows: pd.DataFrame, values: pd.Series, criterion: Criterion) -> None:
    low = -np.inf if criterion.minimum is None else criterion.minimum
    high = np.inf if criterion.maximum is None else criterion.maximum
    outside = (values < low) | (values > high)
    if np.isfinite(high) and outside.any():
        message = _(
            "%(name)s is %(value)s here, outside its scale of %(low)s to %(high)s. Mend it."
        )
        shown = {"value": values[outside].iloc[0], "low": low, "high": high}
        figures = {key: f"{value:g}" for key, value in shown.items()}
        raise _error(rows, outside.idxmax(), message % {"name": criterion.name, **figures})


def stray_value(rows: pd.DataFrame, criterion: Criterion) -> list[str]:
    """A warning for a slip such as 44, or a code for a gap such as 99, on a scale of 1 to 5."""
    if criterion.level not in ("interval", "ordinal"):
        return []
    values = rows["value"].astype(float)
    strays = _gap_codes(values)
    low, high = values.quantile([0.05, 0.95])
    # Penalties have long tails.
    if criterion.level == "interval" and criterion.higher_is_better and high > max(low, 0):
        strays |= (values - values.clip(low, high)).abs() > 3 * (high - low)
    if not strays.any():
        return []
    row = rows.loc[strays.idxmax()]
    message = gettext_noop(
        "%(file)s, line %(line)s: %(name)s is %(value)s, far from the other values, and counts as "
        "it stands. If it is a slip or marks a gap, empty the cell."
    )
    place = {"file": Path(row["_file"]).name, "line": int(row["_line"])}
    return [phrase(message, name=criterion.name, value=f"{row['value']:g}", **place)]


def _gap_codes(values: pd.Series) -> pd.Series:
    """The usual codes for no answer, where they stand apart from a scale, however often."""
    is_code = values.isin([-1, -9, -99, -999, 99, 999, 9999])
    others = values[~is_code]
    # -1, 0 and 1 are a scale of their own.
    below = (values < 0) & (others.min() >= 0) & (others.max() > 2)
    return is_code & (below | (values > 5 * others.abs().max()))


def _error(rows: pd.DataFrame, row: int, message: str) -> InputError:
    return InputError(message, file=rows.at[row, "_file"], line=int(rows.at[row, "_line"]))
