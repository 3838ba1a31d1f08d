"""From a metric's scores to a leaderboard with intervals, tests and a diagnosis by tag."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import ClassVar

from evalhub.core.leaderboard import Difference, Leaderboard, RankedSystem, Slice, Unit
from evalhub.metrics.contract import Metric, Segment
from evalhub.metrics.resampling import Measured, resample
from evalhub.metrics.scoring import Scores
from evalhub.stats.jackknife import Resampled, gaps_to_field, rank_resampled
from evalhub.stats.ranking import Comparison, Ranking, SystemScore

MOST_VALUES = 30
"""A tag with more values names single items rather than kinds of them."""
LEAST_ITEMS = 5


class GivenScores(Metric):
    """Stands for a metric that was computed elsewhere. A system's score is its mean."""

    def measure(self, segment: Segment) -> float:
        raise NotImplementedError


class GivenErrors(GivenScores):
    higher_is_better: ClassVar[bool] = False


def leaderboard(
    metric: Metric,
    segments: Sequence[Segment],
    scores: Scores,
    *,
    by: Sequence[str] | None = None,
    unit: Unit = "document",
) -> Leaderboard:
    """`by` names the tags to diagnose by; without it, those that sort items into a few kinds.

    Documents are resampled whole where there are at least two.
    """
    rows = [
        Measured(*pair)
        for pair in zip(segments, scores.statistics, strict=True)
        if pair[1] is not None
    ]
    if len({row.segment.document for row in rows} - {""}) < 2:
        unit = "item"
    bounds = _bounds(scores)
    resampled = resample(metric, rows, _units(rows, unit)) if rows else None
    ranking = _ranked(metric, resampled, bounds)
    items = len({row.segment.item for row in rows})
    return {
        "metric": metric.name,
        "higher_is_better": metric.higher_is_better,
        "signature": scores.signature,
        "landmarks": scores.landmarks,
        "unit": "task" if unit == "document" and _are_trials(rows) else unit,
        "n_units": len(set(_units(rows, unit))),
        "n_items": items,
        "is_complete": all(one.n >= items for one in ranking.systems),
        "systems": list(map(_standing, ranking.systems)),
        "comparisons": list(map(_difference, ranking.comparisons)),
        "by_tag": [
            _slice(metric, tag, value, own, unit, bounds) for tag, value, own in _slices(rows, by)
        ],
    }


def _are_trials(rows: Sequence[Measured]) -> bool:
    """Whether the items are repeated runs of tasks, which then stand in place of documents."""
    return all(
        "trial" in one.tags and one.item.startswith(f"{one.document}/") for one, _statistics in rows
    )


def _units(rows: Sequence[Measured], unit: Unit) -> list[str]:
    return [
        f"document {one.document}" if unit == "document" and one.document else one.item
        for one, _statistics in rows
    ]


def _bounds(scores: Scores) -> tuple[float | None, float | None]:
    """Intervals end where the scale evidently does."""
    values = [round(value, 9) for value in scores.segments if value is not None]
    low, high = min(values, default=-1), max(values, default=-1)
    return 0 if low >= 0 else None, high if high in (1, 100) else None


def _ranked(
    metric: Metric, resampled: Resampled | None, bounds: tuple[float | None, float | None]
) -> Ranking:
    if not (resampled and resampled.names):
        return Ranking("jackknife")
    # A pooled score need not lie among its segments' scores.
    low, high = bounds
    low = None if low is None else min(low, resampled.scores.min())
    high = None if high is None or resampled.scores.max() > high + 1e-9 else high
    return rank_resampled(resampled, higher_is_better=metric.higher_is_better, bounds=(low, high))


def _standing(system: SystemScore) -> RankedSystem:
    return {
        "name": system.name,
        "score": system.score,
        "low": system.low,
        "high": system.high,
        "n": system.n,
        "cluster": system.cluster,
        "rank_range": list(system.rank_range),
    }


def _difference(pair: Comparison) -> Difference:
    return {
        "a": pair.a,
        "b": pair.b,
        "difference": pair.difference,
        "low": pair.low,
        "high": pair.high,
        "p": pair.p,
        "p_adjusted": pair.p_adjusted,
        "significant": pair.significant,
    }


def _slices(
    rows: Sequence[Measured], by: Sequence[str] | None
) -> Iterator[tuple[str, str, list[Measured]]]:
    groups: dict[str, dict[str, list[Measured]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        for tag, value in row.segment.tags.items():
            if value and (by is None or tag in by):
                groups[tag][value].append(row)
    for tag, values in groups.items():
        if by is None and not 2 <= len(values) <= MOST_VALUES:
            continue
        for value, own in sorted(values.items()):
            if by is not None or len({row.segment.item for row in own}) >= LEAST_ITEMS:
                yield tag, value, own


def _slice(
    metric: Metric,
    tag: str,
    value: str,
    rows: list[Measured],
    unit: Unit,
    bounds: tuple[float | None, float | None],
) -> Slice:
    resampled = resample(metric, rows, _units(rows, unit))
    found: Slice = {"tag": tag, "value": value, "systems": []}
    if not resampled.names:
        return found
    fields, margins = gaps_to_field(resampled)
    for system in _ranked(metric, resampled, bounds).systems:
        place = resampled.names.index(system.name)
        gap = system.score - fields[place]
        found["systems"].append(
            {
                **_standing(system),
                "field": _known(fields[place]),
                "gap_low": _known(gap - margins[place]),
                "gap_high": _known(gap + margins[place]),
            }
        )
    return found


def _known(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None
