"""One table over several reports, such as language pairs. Nothing is pooled."""

from collections.abc import Mapping

from evalhub.core.i18n import _
from evalhub.report.blocks import Cell, Table
from evalhub.report.layout.systems import axis_title, rank_text
from evalhub.report.layout.words import label_of, scopes_differ, score_digits
from evalhub.report.numbers import MISSING, number
from evalhub.report.phrases import prose
from evalhub.report.results import Results
from evalhub.report.schema.criterion import CriterionResult


def combined_tables(reports: Mapping[str, Results]) -> list[Table]:
    """For each criterion that ranks systems: a row a system, a column a report."""
    by_criterion: dict[str, dict[str, CriterionResult]] = {}
    for group, report in reports.items():
        for name, result in report.criteria.items():
            if result["systems"]:
                by_criterion.setdefault(name, {})[group] = result
    return [_table(results) for results in by_criterion.values()]


def _table(results: Mapping[str, CriterionResult]) -> Table:
    cells: dict[str, dict[str, Cell]] = {}
    for group, result in results.items():
        digits = score_digits(result["systems"])
        has_clusters = len({system["cluster"] for system in result["systems"]} - {None}) > 1
        for system in result["systems"]:
            places = [system, system["these_raters"]] if scopes_differ(result) else [system]
            text = f"{number(system['score'], digits)} ({' / '.join(map(rank_text, places))})"
            on_top = has_clusters and system["cluster"] == 1
            cells.setdefault(system["name"], {})[group] = Cell(text, strong=on_top)
    rows: list[list[str | Cell]] = [
        [name, *(found.get(group, MISSING) for group in results)] for name, found in cells.items()
    ]
    first = next(iter(results.values()))
    note = _(
        "Each column is ranked on its own, with the range of ranks in brackets and the top cluster"
        " in bold. Scores do not compare across columns."
    )
    if any(map(scopes_differ, results.values())):
        scope = _(
            "Of two ranks, the first allows for other raters; the second is for these raters."
        )
        note = prose([note, scope])
    return Table(f"{label_of(first)}: {axis_title(first)}", [_("System"), *results], rows, note)
