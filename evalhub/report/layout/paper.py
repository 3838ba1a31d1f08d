"""The tables that a paper prints: systems by criteria, metric correlations, and agreement."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from evalhub.core.i18n import _
from evalhub.report.blocks import Cell, Table
from evalhub.report.layout import standings
from evalhub.report.layout.combined import combined_tables
from evalhub.report.layout.metric_advice import correlations_at, shown_names
from evalhub.report.layout.reproduction import reproduction_table
from evalhub.report.layout.systems import label_table, rank_text, ranking_table
from evalhub.report.layout.words import (
    amounts,
    label_of,
    main_agreement,
    method_of,
    scopes_differ,
    score_digits,
    series,
    sole_scope,
)
from evalhub.report.numbers import MISSING, count, estimate, interval, number
from evalhub.report.phrases import prose, translated
from evalhub.report.results import Results
from evalhub.report.schema.criterion import CriterionResult


@dataclass(frozen=True)
class LabelledTable(Table):
    label: str = ""
    """What the paper's text refers to it by."""


def label_for(*names: str) -> str:
    return "-".join(re.findall("[a-z0-9]+", " ".join(names).lower())[:5]) or "results"


def _labelled(table: Table, *names: str) -> LabelledTable:
    return LabelledTable(**vars(table), label=label_for(*names))


def paper_tables(report: Results) -> list[Table]:
    """Those of the three that the study has figures for, and the comparison with an original."""
    if report.groups:
        systems = [_labelled(table, "systems") for table in combined_tables(report.groups)]
    else:
        systems = [_labelled(table, "systems") for table in _systems(report)]
    parts = report.groups or {"": report}
    tables = [
        *systems,
        *(_labelled(table, label) for label, table in standings.paper_tables(report).items()),
        _labelled(_metrics(parts), "metrics"),
        _labelled(_agreement(parts), "agreement"),
        *(
            _labelled(reproduction_table(part, found), "reproduction", name)
            for name, part in parts.items()
            if (found := part.sections.get("reproduction"))
        ),
    ]
    return [table for table in tables if table.rows]


def appendix_tables(report: Results) -> list[Table]:
    """Each criterion in full: intervals, clusters, raw means and n, or the share of each label."""
    tables: list[Table] = []
    for group, part in (report.groups or {"": report}).items():
        for name, result in part.criteria.items():
            if result["systems"] or (result["level"] == "nominal" and result["n"]):
                table = ranking_table(result) if result["systems"] else label_table(result)
                table = replace(table, caption=_within(group, table.caption))
                tables.append(_labelled(table, "full", group, name))
    return tables


def _within(group: str, text: str) -> str:
    return _("%(group)s, %(text)s") % {"group": group, "text": text} if group else text


def _systems(report: Results) -> Iterator[Table]:
    ranked = [result for result in report.criteria.values() if result["systems"]]
    labelled = [one for one in report.criteria.values() if one["level"] == "nominal" and one["n"]]
    if len(ranked) == 1 and not labelled:
        yield _one_criterion(ranked[0])
    elif len(labelled) == 1 and not ranked:
        yield label_table(labelled[0])
    elif ranked or labelled:
        yield _by_criteria(report, ranked, labelled)


def _one_criterion(result: CriterionResult) -> Table:
    """The ranking without its cluster, raw mean and n: lines show the clusters."""
    full = ranking_table(result)
    notes = [_("Lines separate the clusters, and the top one is in bold.") if full.rules else ""]
    notes += dict.fromkeys(translated(one["reason"]) for one in result["systems"] if one["reason"])
    if len(result["systems"]) > 1 and result["systems"][0]["rank_range"]:
        notes.append(_("Rank is the range of places that the tests leave open."))
    if scopes_differ(result):
        notes.append(
            _(
                "The intervals, rank and cluster allow for other raters. “These raters” gives the"
                " rank if the same people judged other items."
            )
        )
    rows = [row[:-3] for row in full.rows]
    note = prose([*notes, sole_scope(result)])
    return replace(full, columns=full.columns[:-3], rows=rows, note=note)


def _by_criteria(
    report: Results, ranked: Sequence[CriterionResult], labelled: Sequence[CriterionResult]
) -> Table:
    columns = [(_with_direction(result), _score_cells(result)) for result in ranked]
    columns += [column for result in labelled for column in _share_columns(result)]
    names = dict.fromkeys(name for _heading, cells in columns for name in cells)
    rows: list[list[str | Cell]] = [
        [name, *(cells.get(name, MISSING) for _heading, cells in columns)] for name in names
    ]
    caption = _("Human evaluation: %(judgments)s by %(raters)s on %(items)s") % amounts(
        report.design
    )
    notes = []
    if ranked:
        axes = dict.fromkeys(translated(method_of(result)["axis"]) for result in ranked)
        message = _(
            "%(scores)s, with the range of ranks that the tests leave open in brackets. Where a"
            " criterion has several clusters, the top one is in bold."
        )
        notes.append(message % {"scores": series(list(axes))})
    if any(map(scopes_differ, ranked)):
        notes.append(
            _("Of two ranks, the first allows for other raters; the second is for these raters.")
        )
    if labelled:
        notes.append(_("Percentages are the share of judgments with a label."))
    notes += dict.fromkeys(map(sole_scope, ranked))
    return Table(caption, [_("System"), *(one for one, _cells in columns)], rows, prose(notes))


def _with_direction(result: CriterionResult) -> str:
    if not result["direction_known"]:
        return label_of(result)
    return f"{label_of(result)} {'↑' if result['higher_is_better'] else '↓'}"


def _score_cells(result: CriterionResult) -> Mapping[str, str | Cell]:
    digits = score_digits(result["systems"])
    has_clusters = len({system["cluster"] for system in result["systems"]} - {None}) > 1
    cells = {}
    for system in result["systems"]:
        places = [system, system["these_raters"]] if scopes_differ(result) else [system]
        text = number(system["score"], digits)
        if system["rank_range"]:
            text += f" ({' / '.join(map(rank_text, places))})"
        cells[system["name"]] = Cell(text, strong=has_clusters and system["cluster"] == 1)
    return cells


def _share_columns(result: CriterionResult) -> Iterator[tuple[str, Mapping[str, str | Cell]]]:
    shares = label_table(result)
    labels = list(shares.columns[1:-1])
    # One of several labels that may be ticked: how often it was not ticked says nothing more.
    is_a_tick = set(labels) == {"yes", "no"}
    for index, label in enumerate(labels, 1):
        cells = {str(row[0]): row[index] for row in shares.rows}
        if not is_a_tick:
            yield (
                _("%(criterion)s: %(label)s") % {"criterion": label_of(result), "label": label},
                cells,
            )
        elif label == "yes":
            yield label_of(result), cells


def _criteria(parts: Mapping[str, Results]) -> Iterator[tuple[str, Results, CriterionResult]]:
    for group, report in parts.items():
        for result in report.criteria.values():
            yield _within(group, label_of(result)), report, result


def _metrics(parts: Mapping[str, Results]) -> Table:
    compared = [entry for entry in _criteria(parts) if entry[2]["correlations"]]
    rows: list[list[str]] = []
    starts: list[int] = []
    flipped: dict[str, None] = {}
    sizes: dict[str, set[int]] = {"segment": set(), "system": set()}
    for title, report, result in compared:
        starts.append(len(rows))
        by_level = {level: correlations_at(result, level) for level in sizes}
        for name, shown in shown_names(report).items():
            found = {level: own[name] for level, own in by_level.items() if name in own}
            defined = {k: row for k, row in found.items() if row["pearson"]["value"] is not None}
            if not defined:
                continue
            segment, system = defined.get("segment"), defined.get("system")
            cells = [
                estimate(segment["pearson"] if segment else None),
                number(segment["kendall"]["value"] if segment else None),
                number(system["pearson"]["value"] if system else None),
            ]
            named = [title if len(rows) == starts[-1] else ""] if len(compared) > 1 else []
            rows.append([*named, shown, *cells])
            for level, row in defined.items():
                sizes[level].add(row["n"])
                if row["flipped"]:
                    flipped[shown] = None
    headings = [_("Metric"), _("r by output"), _("τ by output"), _("r by system")]
    notes = [_("Pearson's r, with its 95% interval by output, and Kendall's τ.")]
    if sizes["segment"]:
        notes.append(_("Outputs: %(n)s.") % {"n": _range(sizes["segment"])})
    if sizes["system"]:
        notes.append(_("Systems: %(n)s.") % {"n": _range(sizes["system"])})
    if flipped:
        message = _("Signs are flipped for %(metrics)s, so that a positive value means agreement.")
        notes.append(message % {"metrics": series(list(flipped), most=20)})
    columns = [_("Criterion"), *headings] if len(compared) > 1 else headings
    caption = _("Correlation of automatic metrics with human judgments")
    return Table(caption, columns, rows, prose(notes), starts)


def _range(sizes: set[int]) -> str:
    return "–".join(dict.fromkeys([count(min(sizes)), count(max(sizes))]))


def _agreement(parts: Mapping[str, Results]) -> Table:
    measured = [
        (title, *main_agreement(result))
        for title, _report, result in _criteria(parts)
        if result["agreement"] and main_agreement(result)[1]["value"] is not None
    ]
    statistics = list(dict.fromkeys(name for _title, name, _figure in measured))
    differ = len(statistics) > 1
    rows = [
        [
            title,
            *([name] if differ else []),
            number(figure["value"]),
            interval(figure["low"], figure["high"]),
            count(figure["n"]),
        ]
        for title, name, figure in measured
    ]
    columns = [_("Criterion"), *([_("Coefficient")] if differ else []), _("Value")]
    caption = _("Agreement between raters")
    if len(statistics) == 1:
        caption = _("Agreement between raters, as %(statistic)s") % {"statistic": statistics[0]}
    return Table(caption, [*columns, _("95% interval"), "n"], rows)
