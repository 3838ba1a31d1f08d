"""The figures that say how well each metric tracks people."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from evalhub.core.criteria import Criterion
from evalhub.core.progress import Progress
from evalhub.core.study import METRIC_PREFIX
from evalhub.report.metrics.failures import failures, scatter
from evalhub.report.metrics.judge import judge_verdict
from evalhub.report.metrics.paired import Paired, judged_outputs, pair_up, system_scores
from evalhub.report.observations import LABEL_LEVELS, Observations, codes, merit
from evalhub.report.phrases import phrase
from evalhub.report.results import Results
from evalhub.report.schema.criterion import CriterionResult
from evalhub.report.schema.figures import Figure
from evalhub.report.schema.metrics import (
    Accuracy,
    BestMetric,
    Blend,
    Ceiling,
    Correlations,
    Gaps,
    Williams,
)
from evalhub.report.schema.ranking import Pair
from evalhub.stats.correlation import (
    COEFFICIENTS,
    MIN_POINTS,
    Correlation,
    clustered_test,
    correlate,
    pearson,
    williams_test,
)
from evalhub.stats.held_out import MIN_GROUPS, held_out_blend
from evalhub.stats.metric_accuracy import human_ceiling, pairwise_accuracy, soft_pairwise_accuracy

NOTICED_SHARES = (0.6, 0.7, 0.8, 0.9)
_MIN_OUTPUTS_TO_ADVISE = 20


def add_metrics(report: Results, observations: Observations, progress: Progress) -> None:
    study = observations.study
    if not study.metrics:
        return
    report.sections["metrics"] = [
        {
            "name": metric.name,
            "higher_is_better": metric.higher_is_better,
            "signature": metric.signature,
            "is_model_judge": metric.is_model_judge,
            "systems": system_scores(study, metric),
        }
        for metric in study.metrics
    ]
    criteria = [one for one in study.design.criteria if one.name in report.criteria]
    for done, criterion in enumerate(criteria):
        progress("metrics", done, len(criteria))
        result = report.criteria[criterion.name]
        metrics = [one for one in study.metrics if one.criterion in ("", criterion.name)]
        for metric in metrics:
            if metric.answers:
                result["model_judge"] = judge_verdict(observations, criterion, metric)
        if metrics and criterion.level not in LABEL_LEVELS:
            judged = judged_outputs(observations, criterion)
            paired = [pair_up(study, one, criterion, judged, result) for one in metrics]
            if len(judged):
                _compare(result, observations, criterion, paired)


def _compare(
    result: CriterionResult,
    observations: Observations,
    criterion: Criterion,
    paired: Sequence[Paired],
) -> None:
    design = observations.design
    result["correlations"] = [entry for one in paired for entry in _correlations(one)]
    by_output = [one for one in paired if len(one.rows)]
    segments = pd.DataFrame(
        {one.scores.name: pd.Series(one.metric, one.rows.index) for one in by_output}
    )
    systems = pd.DataFrame({one.scores.name: one.systems["metric"] for one in paired})
    result["metric_comparison"] = {
        "metrics": {
            one.scores.name: {
                **_accuracy(one, design.seed),
                **_gaps(one, result["comparisons"]),
                **failures(one, design.tags),
                "scatter": scatter(one),
            }
            for one in paired
        },
        "williams": {
            "segment": _williams(segments, [pd.Series(p.human, p.rows.index) for p in by_output]),
            "system": _williams(systems, [one.systems["human"] for one in paired]),
        },
        "ceiling": _ceiling(observations, criterion),
        "blend": _blend([one for one in by_output if not one.scores.criterion]),
        "best": _best(by_output),
    }


def correlation_figure(correlation: Correlation, n: int) -> Figure:
    if correlation.value is not None:
        return {"value": correlation.value, "low": correlation.low, "high": correlation.high}
    if n < MIN_POINTS:
        return {
            "value": None,
            "reason": phrase("It needs at least %(least)s points.", least=MIN_POINTS),
        }
    return {"value": None, "reason": phrase("The scores on one side do not vary.")}


def _correlations(paired: Paired) -> Iterator[Correlations]:
    def entry(level: str, n: int, found: dict[str, Correlation]) -> Correlations:
        return {
            "metric": paired.scores.name,
            "level": level,
            "n": n,
            "flipped": paired.metric_sign != paired.human_sign,
            "pearson": correlation_figure(found["pearson"], n),
            "spearman": correlation_figure(found["spearman"], n),
            "kendall": correlation_figure(found["kendall"], n),
        }

    if len(paired.rows):
        sides = paired.metric, paired.human
        pooled = {name: correlate(*sides, name, paired.items) for name in COEFFICIENTS}
        yield entry("segment", len(paired.rows), pooled)
    if len(paired.pairs.item):
        within = {name: paired.pairs.correlation(name) for name in COEFFICIENTS}
        yield entry("item", within["kendall"][1], {k: found[0] for k, found in within.items()})
    systems = paired.systems
    by_system = {
        name: correlate(systems["metric"], systems["human"], name) for name in COEFFICIENTS
    }
    yield entry("system", len(systems), by_system)


def _accuracy(paired: Paired, seed: int) -> Accuracy:
    no_pairs = phrase("No item has two outputs that both people and the metric scored.")
    found: Accuracy = {
        "pairwise_accuracy": {"value": None, "reason": phrase("It needs two systems.")},
        "soft_pairwise_accuracy": {"value": None, "reason": no_pairs},
        "tie_calibrated_accuracy": {"value": None, "reason": no_pairs},
    }
    if (count := len(paired.systems)) > 1:
        accuracy = pairwise_accuracy(*paired.systems[["metric", "human"]].to_numpy().T)
        found["pairwise_accuracy"] = {"value": accuracy, "n": count * (count - 1) // 2}
    if len(paired.pairs.item):
        accuracy, epsilon, all_ties = paired.pairs.tie_calibrated_accuracy()
        found["tie_calibrated_accuracy"] = {
            "value": accuracy,
            "epsilon": epsilon,
            "all_ties": all_ties,
            "n": len(paired.pairs.item),
        }
        systems = codes(paired.rows["system"])
        tables = np.full((2, paired.items.max() + 1, systems.max() + 1), np.nan)
        tables[:, paired.items, systems] = paired.metric, paired.human
        if not np.isnan(soft := soft_pairwise_accuracy(tables[0], tables[1], seed)):
            found["soft_pairwise_accuracy"] = {"value": soft, "n": tables.shape[1]}
    return found


def _gaps(paired: Paired, comparisons: Sequence[Pair]) -> Gaps:
    """How large a lead in the metric people notice, between outputs and between systems."""
    systems = paired.systems
    by_metric, by_people = systems["metric"].to_dict(), systems["human"].to_dict()
    noticed: list[float] = []
    missed = [0.0]
    for pair in comparisons:
        if pair["a"] in by_metric and pair["b"] in by_metric:
            gap, human_gap = (side[pair["a"]] - side[pair["b"]] for side in (by_metric, by_people))
            (noticed if pair["significant"] and gap * human_gap > 0 else missed).append(abs(gap))
    beyond = [gap for gap in noticed if gap > max(missed)]
    return {
        "output_gaps": [
            {"share": share, "gap": paired.pairs.gap_noticed(share)} for share in NOTICED_SHARES
        ],
        "system_gap": {"value": min(beyond), "n": len(beyond)}
        if beyond
        else {
            "value": None,
            "reason": phrase("People did not confirm even its largest gap between systems."),
        },
    }


def _williams(metrics: pd.DataFrame, humans: Sequence[pd.Series]) -> Williams:
    """`p[a][b]` tests that a correlates more strongly than b, on the points that both scored."""
    names = list(metrics.columns)
    table = metrics.to_numpy(float)
    p: dict[str, dict[str, float | None]] = {name: {} for name in names}
    for first, name in enumerate(names):
        human = humans[first].reindex(metrics.index).to_numpy()
        for second in range(first + 1, len(names)):
            both = ~np.isnan(table[:, first] + table[:, second])
            a, b, target = table[both, first], table[both, second], human[both]
            value = williams_test(pearson(a, target), pearson(b, target), pearson(a, b), len(a))
            p[name][names[second]] = value
            p[names[second]][name] = None if value is None else 1 - value
    return {"n": int(metrics.notna().any(axis=1).sum()), "p": p}


def _ceiling(observations: Observations, criterion: Criterion) -> Ceiling:
    rows = observations.counted(criterion)
    by_rater = merit(rows, criterion).groupby([rows["output_code"], rows["rater_code"]])
    means = by_rater.mean().dropna()
    outputs = means.index.get_level_values(0).to_numpy()
    ceiling = human_ceiling(outputs, means.to_numpy(), observations.design.seed)
    if ceiling is None:
        return {
            "value": None,
            "reason": phrase("It needs outputs that several people judged, and that differ."),
        }
    return {"value": ceiling.split_half, "reachable": ceiling.reachable, "n": ceiling.outputs}


def _blend(paired: Sequence[Paired]) -> Blend:
    widest = max(paired, key=lambda one: len(one.rows), default=None)
    if widest is None or len(paired) < 2 or widest.items.max() + 1 < MIN_GROUPS:
        return {
            "value": None,
            "reason": phrase("It needs two metrics and %(least)s items.", least=MIN_GROUPS),
        }
    scores = widest.rows[[METRIC_PREFIX + one.scores.name for one in paired]].to_numpy(float)
    blended = held_out_blend(scores, widest.human, widest.items)
    figure = correlation_figure(
        correlate(blended, widest.human, "pearson", widest.items), len(blended)
    )
    return {**figure, "n": len(blended), "of": [one.scores.name for one in paired]}


def _best(paired: Sequence[Paired]) -> BestMetric:
    """The metric with the highest Pearson's r by segment, and those not shown to be worse."""
    found = [
        (r, one)
        for one in paired
        if len(one.rows) >= _MIN_OUTPUTS_TO_ADVISE
        and np.isfinite(r := pearson(one.metric, one.human))
    ]
    if not found:
        return {
            "value": None,
            "reason": phrase(
                "Choosing a metric takes %(least)s judged outputs with differing scores.",
                least=_MIN_OUTPUTS_TO_ADVISE,
            ),
        }
    best, *others = (one for _r, one in sorted(found, key=lambda pair: -pair[0]))
    rivals = [other.scores.name for other in others if not _is_ahead(best, other)]
    return {"value": best.scores.name, "rivals": rivals}


def _is_ahead(best: Paired, other: Paired) -> bool:
    """Two-sided, because the leader was picked from these same data."""
    ours, theirs = best.rows.index.isin(other.rows.index), other.rows.index.isin(best.rows.index)
    a, b, human = best.metric[ours], other.metric[theirs], best.human[ours]
    p = williams_test(pearson(a, human), pearson(b, human), pearson(a, b), len(a))
    if p is None:
        return False
    return max(p, clustered_test(a, b, human, best.items[ours]) or 0.0) < 0.025
