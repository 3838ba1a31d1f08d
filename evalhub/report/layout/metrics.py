"""How the comparison of metrics with people is laid out."""

from collections.abc import Iterator
from typing import Any

from evalhub.core.i18n import _, gettext_noop
from evalhub.report.blocks import (
    ACCENT,
    CONTRAST,
    Block,
    Cell,
    Facts,
    Interval,
    IntervalChart,
    Links,
    Paragraph,
    Plot,
    Section,
    Table,
)
from evalhub.report.layout.links import link
from evalhub.report.layout.metric_advice import advice, correlations_at, figure, shown_names
from evalhub.report.layout.words import worded_label
from evalhub.report.numbers import count, digits_for, estimate, number, p_value, percent
from evalhub.report.phrases import prose, translated
from evalhub.report.results import Results
from evalhub.report.schema.criterion import CriterionResult
from evalhub.report.schema.metrics import (
    Metric,
    MetricComparison,
    ModelJudge,
    Williams,
)

_LEVELS = {
    "segment": (gettext_noop("Correlation by output"), gettext_noop("Outputs")),
    "item": (gettext_noop("Correlation among the outputs for one item"), gettext_noop("Items")),
    "system": (gettext_noop("Correlation by system"), gettext_noop("Systems")),
}
_QUALITIES = {
    "poor": gettext_noop("Poor outputs"),
    "middling": gettext_noop("Middling outputs"),
    "good": gettext_noop("Good outputs"),
}
_HEIGHTS = {
    "poor": gettext_noop("Outputs that people scored low"),
    "middling": gettext_noop("Middling outputs"),
    "good": gettext_noop("Outputs that people scored high"),
}


def criterion_blocks(report: Results, criterion: str) -> list[Block]:
    result = report.criteria[criterion]
    blocks: list[Block] = []
    if "metric_comparison" in result:
        blocks.append(Section(_("Which metric should I use?"), list(_comparison(report, result))))
    if "model_judge" in result:
        title = _("Could the model judge stand in for a rater?")
        blocks.append(Section(title, list(_judge(result["model_judge"]))))
    return blocks


def _comparison(report: Results, result: CriterionResult) -> Iterator[Block]:
    comparison = result["metric_comparison"]
    segments, systems = correlations_at(result, "segment"), correlations_at(result, "system")

    def strength(name: str) -> float:
        row = (segments or systems).get(name)
        value = row["pearson"]["value"] if row else None
        return -2 if value is None else value

    names = shown_names(report)
    shown = {
        name: names[name] for name in sorted(comparison["metrics"], key=strength, reverse=True)
    }
    yield from advice(result, shown)
    dots = [
        Interval(
            shown[name],
            strength(name),
            segments[name]["pearson"]["low"],
            segments[name]["pearson"]["high"],
        )
        for name in shown
        if name in segments and strength(name) > -2
    ]
    if len(dots) > 1:
        yield IntervalChart(_("Pearson's r with people, by output"), dots)
    yield from _correlation_table(result, "segment", shown)
    yield from _correlation_table(result, "system", shown)
    if flipped := [shown[name] for name in shown if systems[name]["flipped"]]:
        message = (
            _(
                "Signs are flipped for %(metrics)s, since lower is better on one side. A positive "
                "correlation always means agreement."
            )
            if result["direction_known"]
            else _("Signs are flipped for %(metrics)s, which favour low values.")
        )
        yield Paragraph(message % {"metrics": ", ".join(flipped)}, "note")
    ordering = [*_correlation_table(result, "item", shown), *_ordering_tables(comparison, shown)]
    yield Section(_("Ordering outputs and systems"), ordering, folded=True)
    if tests := list(_williams_tables(comparison["williams"], shown)):
        yield Section(_("Does one metric track people more closely?"), tests, folded=True)
    for name, label in shown.items():
        details = list(_details(name, label, result))
        yield Section(_("Where %(metric)s fails") % {"metric": label}, details, folded=True)


def _correlation_table(
    result: CriterionResult, level: str, shown: dict[str, str]
) -> Iterator[Table]:
    found = correlations_at(result, level)
    figures = [row["pearson"] for row in found.values()]
    if any(one["value"] is not None for one in figures):
        caption, unit = _LEVELS[level]
        rows = [
            [
                label,
                count(row["n"]),
                *map(estimate, (row["pearson"], row["spearman"], row["kendall"])),
            ]
            for name, label in shown.items()
            if (row := found.get(name))
        ]
        reasons = dict.fromkeys(translated(why) for one in figures if (why := one.get("reason")))
        columns = [_("Metric"), _(unit), _("Pearson"), _("Spearman"), _("Kendall")]
        has_intervals = any(one.get("low") is not None for one in figures)
        note = prose([_("With 95% intervals.") if has_intervals else "", *reasons])
        yield Table(_(caption), columns, rows, note)


def _ordering_tables(comparison: MetricComparison, shown: dict[str, str]) -> Iterator[Table]:
    metrics = {label: comparison["metrics"][name] for name, label in shown.items()}
    yield Table(
        _("How often a metric orders as people do"),
        [
            _("Metric"),
            _("System pairs"),
            _("System pairs, soft"),
            _("Output pairs, ties calibrated"),
            _("Gap counted as a tie"),
        ],
        [
            [
                label,
                percent(found["pairwise_accuracy"]["value"], 1),
                percent(found["soft_pairwise_accuracy"]["value"], 1),
                percent(found["tie_calibrated_accuracy"]["value"], 1),
                figure(found["tie_calibrated_accuracy"].get("epsilon")),
            ]
            for label, found in metrics.items()
        ],
        _(
            "Soft accuracy also compares how sure each side is. The gap that counts as a tie is "
            "fitted to these judgments, which flatters the last accuracy a little."
        ),
    )
    shares = [percent(row["share"]) for row in next(iter(metrics.values()))["output_gaps"]]
    yield Table(
        _("The gap at which people side with the metric this often"),
        [_("Metric"), *shares, _("Between systems")],
        [
            [
                label,
                *(figure(row["gap"]) for row in found["output_gaps"]),
                figure(found["system_gap"]["value"]),
            ]
            for label, found in metrics.items()
        ],
        _(
            "For two outputs of one item; a dash means that no gap gets there. The last column is "
            "the gap from which people found every difference between systems significant."
        ),
    )


def _williams_tables(tests: dict[str, Williams], shown: dict[str, str]) -> Iterator[Table]:
    captions = {"segment": _("Williams' test by output"), "system": _("Williams' test by system")}
    note = _(
        "One-sided p that the row's metric correlates more strongly with people than the column's, "
        "not corrected for the number of tests."
    )

    def cell(p: float | None) -> Cell:
        significant = p is not None and p < 0.05
        return Cell(p_value(p), shade=0.5 * significant, strong=significant)

    for level, caption in captions.items():
        p = tests[level]["p"]
        if any(value is not None for row in p.values() for value in row.values()):
            names = [name for name in shown if name in p]
            rows = [[Cell(shown[a]), *(cell(p[a].get(b)) for b in names)] for a in names]
            yield Table(caption, [_("Metric"), *(shown[name] for name in names)], rows, note)


def _details(key: str, metric: str, result: CriterionResult) -> Iterator[Block]:
    found = result["metric_comparison"]["metrics"][key]
    level = "segment" if found["scatter"]["segment"] else "system"
    if points := found["scatter"][level]:
        names = found.get("scatter_names", {}).get(level, [])
        yield _scatter(metric, worded_label(result), points, level, names)
        if level == "segment":
            every = _("Each point leads to its output. List them all by %(metric)s")
            yield Links([link(every % {"metric": metric}, sort=f"-metric:{key}")])
    thirds = _QUALITIES if result["direction_known"] else _HEIGHTS
    groups = [(_(thirds[name]), one) for name, one in found["by_quality"].items()]
    rules = []
    for tag, values in found["by_tag"].items():
        rules.append(len(groups))
        groups += [(f"{tag}: {value}", one) for value, one in values.items()]
    if groups:
        yield Table(
            _("Correlation among some of the outputs"),
            [_("Among"), _("Outputs"), _("Spearman")],
            [[name, count(one["n"]), number(one["value"])] for name, one in groups],
            _(
                "The first three rows are thirds by people's scores. A third spans less, so "
                "compare the thirds with each other, not with the whole."
            ),
            rules,
        )
    if length := found["length"]:
        message = _(
            "Length correlates with the metric at %(metric)s and with people at %(human)s. Among "
            "outputs that people rate alike, its pull on the metric is %(pull)s; above 0, the "
            "metric favours longer outputs."
        )
        pulls = {"metric": length["metric"], "human": length["human"], "pull": length["pull"]}
        yield Paragraph(message % {key: number(r, signed=True) for key, r in pulls.items()})
    if found["disagreements"]:
        yield Table(
            _("The outputs on which it disagrees most with people"),
            [_("Output"), _("Item"), _("System"), metric, _("People"), _("Verdict")],
            [
                [
                    row["text"],
                    Cell(row["item"], link=link(item=row["item"], system=row["system"])),
                    row["system"],
                    *(figure(row["metric"]), figure(row["human"])),
                    _("overrated") if row["overrated"] else _("underrated"),
                ]
                for row in found["disagreements"]
            ],
        )


def _scatter(
    metric: str, criterion: str, points: list[list[float]], level: str, names: list[list[str]]
) -> Plot:
    def draw(axes: Any) -> None:
        size, alpha, colour = (12, 0.4, ACCENT) if level == "segment" else (30, 1, CONTRAST)
        axes.scatter(*zip(*points, strict=True), s=size, alpha=alpha, color=colour, linewidths=0)
        axes.set_xlabel(metric, parse_math=False)
        axes.set_ylabel(_("%(criterion)s, by people") % {"criterion": criterion}, parse_math=False)

    message = (
        _("People's scores against %(metric)s, for %(count)s outputs")
        if level == "segment"
        else _("People's scores against %(metric)s, for %(count)s systems")
    )
    links = [
        link(" · ".join(filter(None, [item, system])), item=item, system=system)
        for item, system in names
    ]
    return Plot(message % {"metric": metric, "count": len(points)}, draw, links)


def _judge(verdict: ModelJudge) -> Iterator[Block]:
    if verdict["passed"] is None:
        yield Paragraph(translated(verdict["winning_rate"]["reason"] or ""), "note")
    else:
        message = (
            _("Yes: the model is shown to do about as well as %(won)s of %(count)s raters.")
            if verdict["passed"]
            else _("Not on this evidence: it is shown to match only %(won)s of %(count)s raters.")
        )
        won = sum(rater["replaceable"] for rater in verdict["raters"])
        yield Paragraph(message % {"won": won, "count": len(verdict["raters"])}, "answer")
        yield Table(
            _("Who is at least as close to the other raters"),
            [_("Rater left out"), _("Judgments"), _("Model"), _("Rater"), "p", _("Matched")],
            [
                [
                    row["name"],
                    count(row["n"]),
                    percent(row["model_wins"]),
                    percent(row["rater_wins"]),
                    p_value(row["p"]),
                    _("yes") if row["replaceable"] else _("no"),
                ]
                for row in verdict["raters"]
            ],
            _(
                "The alternative annotator test (Calderon et al. 2025). The model may trail a "
                "rater by ε = %(epsilon)s, and passes if it matches half of them."
            )
            % verdict,
        )
    if "order_consistency" in verdict:
        message = _(
            "With the outputs shown in reverse, it gave the same verdict on %(share)s of pairs."
        )
        yield Paragraph(message % {"share": percent(verdict["order_consistency"])})
    yield Paragraph(
        _("A model's answers never count in people's scores, agreement or gold."), "note"
    )


def study_blocks(report: Results) -> list[Block]:
    metrics = [row for row in report.sections.get("metrics", []) if row["systems"]]
    if not metrics:
        return []
    names = shown_names(report)
    ranked = [row["name"] for result in report.criteria.values() for row in result["systems"]]
    scored = {system for metric in metrics for system in metric["systems"]}
    systems = [name for name in dict.fromkeys([*ranked, *sorted(scored)]) if name in scored]

    def cell(metric: Metric, system: str) -> Cell:
        scores = metric["systems"].values()
        value = metric["systems"].get(system)
        best = (max if metric["higher_is_better"] else min)(scores)
        return Cell(number(value, digits_for(scores)), strong=value == best)

    headings = [names[row["name"]] + ("" if row["higher_is_better"] else " ↓") for row in metrics]
    blocks: list[Block] = [
        Table(
            _("Each system's score by each metric"),
            [_("System"), *headings],
            [[Cell(system), *(cell(metric, system) for metric in metrics)] for system in systems],
            _("Over all outputs, judged or not.")
            if all(row["higher_is_better"] for row in metrics)
            else _("Over all outputs, judged or not. ↓ marks a metric for which lower is better."),
        )
    ]
    if signed := [(names[row["name"]], row["signature"]) for row in metrics if row["signature"]]:
        blocks.append(Section(_("Signatures"), [Facts(signed)], folded=True))
    return [Section(_("Automatic metrics"), blocks)]


def method_sentences(report: Results) -> list[str]:
    if not any(result.get("correlations") for result in report.criteria.values()):
        return []
    return [
        _(
            "Automatic metrics were correlated with each output's mean judgment and with the "
            "systems' scores; intervals by output allow for outputs that share an item."
        )
    ]
