"""Texts in, scores out."""

from evalhub.metrics.contract import FittedMetric, Metric, Segment, Statistics
from evalhub.metrics.registry import get_metric, metric_names
from evalhub.metrics.scoring import Scores, score
from evalhub.metrics.ter import hter

__all__ = [
    "FittedMetric",
    "Metric",
    "Scores",
    "Segment",
    "Statistics",
    "get_metric",
    "hter",
    "metric_names",
    "score",
]
