"""The answer in sentences: which metric to use, and how large a gap in it people notice."""

from collections.abc import Iterator

from evalhub.core.i18n import _, ngettext
from evalhub.metrics.variants import name_by_signature
from evalhub.report.blocks import Paragraph
from evalhub.report.layout.words import worded_label
from evalhub.report.numbers import digits_for, estimate, number, percent
from evalhub.report.phrases import prose, translated
from evalhub.report.results import Results
from evalhub.report.schema.criterion import CriterionResult
from evalhub.report.schema.figures import Figure
from evalhub.report.schema.metrics import Correlations, Metric, MetricComparison, MetricFindings

FEW_SYSTEMS = 10
_WEAK = 0.3
_HEADLINE_SHARE = 0.8


def figure(value: float | None) -> str:
    """A score on a metric's own scale."""
    return number(value, digits_for([value]))


def correlations_at(result: CriterionResult, level: str) -> dict[str, Correlations]:
    return {row["metric"]: row for row in result["correlations"] if row["level"] == level}


def shown_names(report: Results) -> dict[str, str]:
    """Each metric's name as readers see it."""
    return {row["name"]: _shown(row) for row in report.sections.get("metrics", [])}


def _shown(metric: Metric) -> str:
    if metric["is_model_judge"]:
        return _("%(name)s (a model)") % metric
    return name_by_signature(metric["name"], metric["signature"])


def advice_by_criterion(report: Results) -> list[tuple[str, list[Paragraph]]]:
    return [
        (worded_label(result), list(advice(result, shown_names(report))))
        for result in report.criteria.values()
        if "metric_comparison" in result
    ]


def advice(result: CriterionResult, shown: dict[str, str]) -> Iterator[Paragraph]:
    comparison = result["metric_comparison"]
    best = comparison["best"]["value"]
    if best is None:
        yield Paragraph(translated(comparison["best"]["reason"]), "note")
    else:
        pearson = correlations_at(result, "segment")[best]["pearson"]
        tracks = all(end > 0 for end in (pearson["value"], pearson["low"]) if end is not None)
        yield Paragraph(_choice(comparison, shown, pearson, tracks), "answer")
        if not result["direction_known"]:
            caveat = _("A positive r means that the metric favours what people score higher.")
            yield Paragraph(caveat, "note")
        elif tracks:
            yield Paragraph(prose(_gaps(shown[best], comparison["metrics"][best])))
    if context := prose(_context(comparison, shown)):
        yield Paragraph(context)
    count = max(row["n"] for row in correlations_at(result, "system").values())
    if 1 < count < FEW_SYSTEMS:
        message = _(
            "With only %(count)s systems, a correlation or accuracy by system means little: one "
            "system can swing it. Go by the figures for outputs."
        )
        yield Paragraph(message % {"count": count}, "warning")


def _choice(
    comparison: MetricComparison, shown: dict[str, str], pearson: Figure, tracks: bool
) -> str:
    best = comparison["best"]
    values = {
        "metric": shown[best["value"] or ""],
        "r": estimate(pearson),
        "rivals": ", ".join(shown[name] for name in best["rivals"]),
    }
    if not tracks:
        message = _(
            "No metric is shown to track people here. The closest is %(metric)s: r = %(r)s."
        )
    elif len(comparison["metrics"]) == 1:
        message = _("By output, %(metric)s correlates with people at r = %(r)s.")
    elif best["rivals"]:
        message = _(
            "By output, %(metric)s tracks people most closely (r = %(r)s), but is not clearly ahead"
            " of %(rivals)s."
        )
    else:
        message = _("Use %(metric)s: by output, it clearly tracks people most closely (r = %(r)s).")
    if tracks and (pearson["value"] or 0) < _WEAK:
        message += " " + _("That is too weak to judge single outputs by.")
    return message % values


def _gaps(metric: str, found: MetricFindings) -> Iterator[str]:
    reached = [
        row
        for row in found["output_gaps"]
        if row["gap"] is not None and row["share"] <= _HEADLINE_SHARE
    ]
    if reached:
        yield _(
            "Of two outputs for one item, people prefer the one that leads in %(metric)s at least "
            "%(share)s of the time once it leads by %(gap)s."
        ) % {
            "metric": metric,
            "share": percent(reached[-1]["share"]),
            "gap": figure(reached[-1]["gap"]),
        }
    elif found["tie_calibrated_accuracy"]["value"] is not None:
        yield _(
            "Between two outputs for one item, no gap in %(metric)s is yet shown to predict "
            "which of them people prefer."
        ) % {"metric": metric}
    gap = found["system_gap"]
    if gap["value"] is not None:
        yield ngettext(
            "Between systems, people confirmed its largest gap, of %(gap)s.",
            "Between systems, people confirmed all %(count)s gaps of %(gap)s or more.",
            gap["n"],
        ) % {"gap": figure(gap["value"]), "count": gap["n"]}


def _context(comparison: MetricComparison, shown: dict[str, str]) -> Iterator[str]:
    ceiling, blend = comparison["ceiling"], comparison["blend"]
    if ceiling["value"] is not None:
        yield _(
            "Half of the raters correlate with the other half at r = %(half)s, so even a perfect "
            "metric would reach only about %(most)s."
        ) % {"half": number(ceiling["value"]), "most": number(ceiling["reachable"])}
    if blend["value"] is not None and "blend" not in shown:
        yield _("A blend of %(metrics)s reaches r = %(r)s on held-out items.") % {
            "metrics": ", ".join(shown[name] for name in blend["of"]),
            "r": estimate(blend),
        }
