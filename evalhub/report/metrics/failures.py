"""Where a metric fails: by quality, by tag, by length, and output by output."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import scipy

from evalhub.report.metrics.paired import Paired
from evalhub.report.phrases import phrase
from evalhub.report.schema.figures import Figure
from evalhub.report.schema.metrics import Disagreement, Failures, LengthPull
from evalhub.stats.correlation import partial_correlation, spearman, varies

_MIN_OUTPUTS = 10
_MOST_TAG_VALUES = 30
_EXAMPLES_EACH_WAY = 3
_EXAMPLE_CHARACTERS = 400
_SCATTER_POINTS = 300


def failures(paired: Paired, tags: Sequence[str]) -> Failures:
    """All coefficients here are Spearman's."""
    names = _scatter_names(paired)
    if len(paired.rows) < _MIN_OUTPUTS or not (varies(paired.metric) and varies(paired.human)):
        return {
            "by_quality": {},
            "by_tag": {},
            "length": None,
            "disagreements": [],
            "scatter_names": names,
        }
    # Mid-ranks keep outputs with one human score in one third.
    thirds = (3 * _percentiles(paired.human)).astype(int)
    by_tag = {}
    for tag in ("system", *tags):
        values = paired.rows[tag].dropna().astype(str) if tag in paired.rows else pd.Series([])
        counts = values[values != ""].value_counts().sort_index()
        if 1 < len(counts) <= _MOST_TAG_VALUES and counts.max() >= _MIN_OUTPUTS:
            everyone = values.reindex(paired.rows.index)
            by_tag[tag] = {
                value: _among(paired, (everyone == value).to_numpy()) for value in counts.index
            }
    return {
        "by_quality": {
            name: _among(paired, thirds == third)
            for third, name in enumerate(("poor", "middling", "good"))
        },
        "by_tag": by_tag,
        "length": _length_pull(paired),
        "disagreements": _disagreements(paired),
        "scatter_names": names,
    }


def _percentiles(values: np.ndarray) -> np.ndarray:
    return (scipy.stats.rankdata(values) - 0.5) / len(values)


def _among(paired: Paired, chosen: np.ndarray) -> Figure:
    n = int(chosen.sum())
    value = spearman(paired.metric[chosen], paired.human[chosen]) if n >= _MIN_OUTPUTS else np.nan
    if np.isnan(value):
        reason = phrase("These outputs are too few, or their scores do not vary.")
        return {"value": None, "reason": reason, "n": n}
    return {"value": value, "n": n}


def _length_pull(paired: Paired) -> LengthPull | None:
    """How metric and people follow length, and how the metric does among outputs rated alike."""
    if "length" not in paired.rows:
        return None
    length = pd.to_numeric(paired.rows["length"], errors="coerce").to_numpy(float)
    known = ~np.isnan(length)
    metric, human, length = paired.metric[known], paired.human[known], length[known]
    pull = partial_correlation(metric, length, human)
    if np.isnan(pull):
        return None
    return {"metric": spearman(metric, length), "human": spearman(human, length), "pull": pull}


def _disagreements(paired: Paired) -> list[Disagreement]:
    """The outputs that the metric most overrates, then those that it most underrates."""
    lead = _percentiles(paired.metric) - _percentiles(paired.human)
    distinct = np.flatnonzero(~paired.rows.duplicated(["item", "output"]))
    order = distinct[np.argsort(-lead[distinct], kind="stable")]
    over = [index for index in order[:_EXAMPLES_EACH_WAY] if lead[index] > 0]
    under = [index for index in order[::-1][:_EXAMPLES_EACH_WAY] if lead[index] < 0]
    examples: list[Disagreement] = []
    for index in over + under:
        row = paired.rows.iloc[index]
        text = row.get("text")
        examples.append(
            {
                "item": row["item"],
                "system": row["system"],
                "text": text[:_EXAMPLE_CHARACTERS] if isinstance(text, str) else "",
                "metric": paired.metric_sign * paired.metric[index],
                "human": paired.human_sign * paired.human[index],
                "overrated": bool(lead[index] > 0),
            }
        )
    return examples


def _sample(paired: Paired) -> np.ndarray:
    return np.sort(np.random.default_rng(0).permutation(len(paired.rows))[:_SCATTER_POINTS])


def _scatter_names(paired: Paired) -> dict[str, list[list[str]]]:
    outputs = paired.rows.iloc[_sample(paired)].reindex(columns=["item", "system"])
    return {
        "segment": outputs.to_numpy().tolist(),
        "system": [["", name] for name in paired.systems.index],
    }


def scatter(paired: Paired) -> dict[str, list[list[float]]]:
    """Points to plot, on the scores' own scales: a sample of the outputs, and every system."""
    signs = [paired.metric_sign, paired.human_sign]
    outputs = np.column_stack([paired.metric, paired.human])[_sample(paired)] * signs
    systems = paired.systems[["metric", "human"]].to_numpy() * signs
    return {
        level: [[float(f"{value:.4g}") for value in point] for point in points]
        for level, points in (("segment", outputs), ("system", systems))
    }
