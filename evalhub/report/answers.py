"""Each system's distribution of answers, and what raters wrote."""

import math
from itertools import pairwise

import numpy as np
import pandas as pd

from evalhub.core.criteria import Criterion
from evalhub.core.phrases import WITHHELD
from evalhub.report.observations import LABEL_LEVELS, QUOTED_LENGTH, Observations
from evalhub.report.results import Results
from evalhub.report.schema.answers import Band, Comment, Comments, Distribution

MOST_SINGLE_VALUES = 11
MOST_BANDS = 7
MOST_COMMENTS = 100


def add_answers(report: Results, observations: Observations) -> None:
    asked = observations.design.options.get("asked", {})
    wording = observations.design.options.get("label_wording", {})
    for criterion in observations.design.criteria:
        result, rows = report.criteria[criterion.name], observations.counted(criterion)
        if criterion.name in asked:
            result["asked"] = asked[criterion.name]
        if criterion.name in wording:
            result["label_wording"] = wording[criterion.name]
        if criterion.level not in LABEL_LEVELS and len(rows):
            result["distribution"] = distribution(rows, criterion)
    if found := comments(observations):
        report.sections["comments"] = found


def distribution(rows: pd.DataFrame, criterion: Criterion) -> Distribution:
    bands = _bands(rows["value"].to_numpy(float), criterion)
    places = np.searchsorted([band["low"] for band in bands], rows["value"], side="right") - 1
    counts = rows.groupby(["system", places]).size().unstack(fill_value=0)
    counts = counts.reindex(columns=range(len(bands)), fill_value=0)
    return {
        "bands": bands,
        "systems": [
            {"system": str(name), "counts": own.tolist()} for name, own in counts.iterrows()
        ],
    }


def _bands(values: np.ndarray, criterion: Criterion) -> list[Band]:
    distinct, low, high = np.unique(values), criterion.minimum, criterion.maximum
    is_whole = bool((distinct % 1 == 0).all())
    if is_whole and low is not None and high is not None and high - low < MOST_SINGLE_VALUES:
        # A point that nobody chose is worth seeing.
        distinct = np.union1d(distinct, np.arange(math.ceil(low), math.floor(high) + 1))
    is_slider = criterion.level == "interval" and is_whole and (high or 0) - (low or 0) > 10
    if len(distinct) == 1 or (len(distinct) <= MOST_SINGLE_VALUES and not is_slider):
        return [{"low": value, "below": None, "is_single": True} for value in distinct.tolist()]
    edges = _edges(values, low, high)
    if is_whole:
        edges = sorted({float(math.ceil(edge)) for edge in edges})
    ends: list[float | None] = [*edges, None]
    return [
        {"low": start, "below": end, "is_single": False}
        for start, end in pairwise(ends)
        if start is not None
    ]


def _edges(values: np.ndarray, low: float | None, high: float | None) -> list[float]:
    """Round numbers. Where a scale has no upper end, its long tail shares the last band."""
    start = min(values.min(), math.inf if low is None else low)
    end = np.quantile(values, 0.95) if high is None else high
    span = (end if end > start else values.max()) - start
    power = math.floor(math.log10(span / MOST_BANDS))
    step = next(s for size in (1, 2, 5, 10) if span / (s := size * 10.0**power) <= MOST_BANDS)
    steps = range(math.floor(start / step), math.ceil((start + span) / step - 1e-9))
    edges = [round(k * step, max(0, -power)) for k in steps]
    return [min(edges[0], float(start)), *edges[1:]]


def comments(observations: Observations) -> list[Comments]:
    found = {
        criterion.name: (rows := observations.counted(criterion)).assign(words=rows["value"])
        for criterion in observations.design.criteria
        if criterion.level == "text"
    }
    if "comment" in observations.rows:
        rows = observations.rows[observations.is_counted].dropna(subset="comment")
        found[""] = rows.assign(words=rows["comment"].astype("str"))
    listed = [
        _listed(name, rows[~rows["words"].str.strip().isin(["", WITHHELD])])
        for name, rows in found.items()
    ]
    return [one for one in listed if one["n"]]


def _listed(criterion: str, rows: pd.DataFrame) -> Comments:
    """The latest first. One that stands beside several systems or criteria is one comment."""
    same = ["item_code", "rater_code", "task_code", "words"]
    distinct = rows.drop_duplicates(same)
    latest = distinct.sort_values("time", ascending=False, kind="stable").head(MOST_COMMENTS)
    shown: list[Comment] = [
        {
            "item": own["item"].iloc[0],
            "systems": sorted(set(own["system"]) - {""}),
            "rater": own["rater"].iloc[0],
            "text": _cut(own["words"].iloc[0].strip()),
        }
        for _key, own in latest[same].merge(rows, on=same).groupby(same, sort=False)
    ]
    return {"criterion": criterion, "n": len(distinct), "shown": shown}


def _cut(text: str) -> str:
    return text if len(text) <= QUOTED_LENGTH else text[:QUOTED_LENGTH] + "…"
