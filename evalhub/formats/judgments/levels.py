"""What each criterion measures, which protocol that suggests, and the values in their types."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from evalhub.core.criteria import Criterion, Level
from evalhub.core.i18n import _, gettext_noop
from evalhub.core.phrases import phrase
from evalhub.errors import Setting
from evalhub.formats.cells import as_number, as_truth, is_no_value
from evalhub.formats.judgment_mapping import JudgmentMapping
from evalhub.formats.judgments import vocabulary
from evalhub.formats.judgments.mistyped import leave_out
from evalhub.formats.judgments.parsed import Findings, error_in
from evalhub.formats.judgments.sheet import per_value
from evalhub.formats.judgments.vocabulary import number_in
from evalhub.formats.names import plain_name
from evalhub.formats.scores import not_a_number
from evalhub.protocols import load_protocol

LABEL_LEVELS = ("nominal", "text")
_WIDEST_SCALE = 10
_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2},[0-9]{3}")
_PRESENCE = {"p": 1.0, "present": 1.0, "absent": 0.0, "not present": 0.0, "n": 0.0}
_GAP_CODES = [-1, -9, -99, -999, 99, 999, 9999]


def _binary(text: str) -> float | None:
    truth = as_truth(text)
    number = _PRESENCE.get(text.lower(), as_number(text)) if truth is None else float(truth)
    return number if number in (0, 1) else None


def of_level(name: str, level: Level) -> Criterion:
    """A criterion whose direction is yet to be found."""
    if level == "rank":
        return Criterion(name, level, higher_is_better=False, minimum=1)
    low, high = (0, 1) if level == "binary" else (None, None)
    return Criterion(name, level, True, low, high, direction_known=level in LABEL_LEVELS)


def infer(name: str, values: pd.Series, has_systems: bool, header: str = "") -> Level:
    """A criterion's level, from its name, its values and the header of their column alone."""
    counts = values.value_counts(sort=False)
    counts = counts[[not is_no_value(text) for text in counts.index]]
    parsed = np.array([number_in(text) for text in counts.index], dtype=float)
    is_binary = np.array([_binary(text) is not None for text in counts.index], dtype=bool)
    # A stray word among yes and no is a slip. A stray 2 among 0 and 1 is a rare point.
    strays = counts[~is_binary].sum() if np.isnan(parsed[~is_binary]).all() else np.inf
    if has_systems and len(counts) and strays * 50 <= counts.sum():
        return "binary"
    if counts[~np.isnan(parsed)].sum() * 2 <= counts.sum():
        return "nominal"
    numbers = pd.Series(parsed.repeat(counts)).dropna()
    numbers = numbers[~_strays(numbers)]
    is_whole = bool((numbers % 1 == 0).all())
    if has_systems and any(map(vocabulary.is_rank_name, (name, header))) and numbers.min() >= 0:
        return "rank"
    is_class = numbers.nunique() <= 2 or (vocabulary.is_label_name(name) and len(counts) <= 20)
    if is_whole and is_class and not has_systems:
        return "nominal"
    low, high = numbers.min(), numbers.max()
    is_short = high - low <= _WIDEST_SCALE and high <= _WIDEST_SCALE and not low < 0 >= high
    return "ordinal" if is_whole and is_short else "interval"


def protocol_of(criteria: list[Criterion], rows: pd.DataFrame) -> str:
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
        values = per_value(rows["value"], number_in).astype(float)
        if values.min() >= 0 and _WIDEST_SCALE < values.max() <= 100:
            return "direct_assessment"
    return "rating"


def in_protocol(criterion: Criterion, protocol: str, alone: bool, chosen: bool) -> Criterion:
    """The protocol's own criterion where it is the same one, or where it is the file's only one."""
    own = load_protocol(protocol).criteria()
    same = next((one for one in own if plain_name(one.name) == plain_name(criterion.name)), None)
    if same is None and alone and protocol == "pyramid":
        return next(one for one in own if one.level == "binary")
    if same is None and chosen and alone:
        # A scale of any name may ask for anything.
        same = replace(own[0], name=criterion.name, label="", direction_known=protocol != "rating")
    if same is None and chosen and (len(own) == 1 or own[0].level == "ordinal"):
        is_scale = criterion.level == "nominal" or own[0].level in (*LABEL_LEVELS, "rank")
        return of_level(criterion.name, own[0].level) if is_scale else criterion
    if same is None or (protocol == "rating" and not chosen):
        return criterion
    if same.level == "ordinal":
        # The file does not say how many points its scale had, and may hold means.
        level: Level = "interval" if criterion.level == "interval" else "ordinal"
        return replace(same, level=level, minimum=None, maximum=None)
    if same.level == "interval" and not same.higher_is_better:
        # Other tools negate penalties, and leave an edit rate uncapped or in per cent.
        return replace(same, minimum=None, maximum=None)
    return same


def typed(
    rows: pd.DataFrame, criterion: Criterion, mapping: JudgmentMapping, found: Findings
) -> pd.Series:
    """The `value` of each row: labels as they are spelt, or floats. A gap is null."""
    cells = rows["value"]
    if criterion.level in LABEL_LEVELS:
        return cells.mask(cells == "") if criterion.level == "nominal" else cells
    values = per_value(cells, _binary if criterion.level == "binary" else number_in).astype(float)
    wrong = values.isna() & ~per_value(cells, is_no_value, bool)
    if wrong.any():
        row = rows.loc[wrong.idxmax()]
        error = not_a_number(row["value"], criterion.name, row["_file"], int(row["_line"]))
        leave_out(rows[wrong], len(rows), error, mapping, found)
    _check_separators(rows, cells)
    return values.mask(_outside_the_scale(rows, values, criterion, mapping, found))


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
            raise error_in(rows, (cells == commas[0]).idxmax(), message % {"value": commas[0]})


def _outside_the_scale(
    rows: pd.DataFrame,
    values: pd.Series,
    criterion: Criterion,
    mapping: JudgmentMapping,
    found: Findings,
) -> pd.Series:
    low = -np.inf if criterion.minimum is None else criterion.minimum
    high = np.inf if criterion.maximum is None else criterion.maximum
    outside = ((values < low) | (values > high)) & np.isfinite(high)
    if outside.any():
        message = _(
            "%(name)s is %(value)s here, outside its scale of %(low)s to %(high)s. Mend it."
        )
        shown = {"value": values[outside].iloc[0], "low": low, "high": high}
        figures = {key: f"{value:g}" for key, value in shown.items()}
        error = error_in(rows, outside.idxmax(), message % {"name": criterion.name, **figures})
        leave_out(rows[outside], len(rows), error, mapping, found)
    return outside


def without_strays(
    rows: pd.DataFrame,
    values: pd.Series,
    criterion: Criterion,
    mapping: JudgmentMapping,
    found: Findings,
) -> pd.Series:
    """Ask about a slip such as 44, or a code for a gap such as 99, on a scale of 1 to 5."""
    # Penalties have long tails.
    if criterion.level not in ("interval", "ordinal", "rank") or criterion.scorer:
        return values
    strays = _strays(values) & ~rows["value"].isin(list(mapping.answers.values()))
    for row, text in rows.loc[strays, "value"].drop_duplicates().items():
        message = _(
            "%(name)s is %(value)s, far from the other answers. It may be a slip or mark a gap, "
            "and here it is a gap."
        )
        cause = message % {"name": criterion.name, "value": text}
        found.doubts.append(error_in(rows, row, cause, settings=[Setting("answer", text, "")]))
    values = values.mask(strays)
    low, high = values.quantile([0.05, 0.95])
    far = (values - values.clip(low, high)).abs() > 3 * (high - low)
    if (
        criterion.level == "interval"
        and criterion.higher_is_better
        and high > max(low, 0)
        and far.any()
    ):
        message = gettext_noop(
            "%(file)s, line %(line)s: %(name)s is %(value)s, far from the other values, and "
            "counts as it stands. If it is a slip or marks a gap, empty the cell."
        )
        first = rows.loc[far.idxmax()]
        place = {"file": Path(first["_file"]).name, "line": int(first["_line"])}
        found.warnings.append(phrase(message, name=criterion.name, value=first["value"], **place))
    return values


def _strays(values: pd.Series) -> pd.Series:
    """The usual codes for no answer, however often, and rare slips beside a short scale."""
    is_code = values.isin(_GAP_CODES)
    others = values[~is_code].dropna()
    if len(others) < 10:
        return is_code & False
    # -1, 0 and 1 are a scale of their own.
    below = (values < 0) & (others.min() >= 0) & (others.max() > 2)
    strays = is_code & (below | (values > 5 * others.abs().max()))
    short = others[others <= _WIDEST_SCALE]
    is_scale = short.min() >= 1 and (short % 1 == 0).all() and len(short) >= 0.98 * len(others)
    if is_scale and others[others > _WIDEST_SCALE].min() > 2 * short.max():
        strays |= values > _WIDEST_SCALE
    return strays
