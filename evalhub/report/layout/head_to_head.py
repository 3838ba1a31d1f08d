"""Every two systems, with both of their tests."""

from evalhub.core.i18n import _
from evalhub.report.blocks import Cell, Section, Table
from evalhub.report.layout.links import link, wins
from evalhub.report.layout.words import isolated, scopes_differ, score_digits
from evalhub.report.numbers import MISSING, interval, number, p_value, percent
from evalhub.report.phrases import prose, translated
from evalhub.report.schema.criterion import CriterionResult
from evalhub.report.schema.ranking import Pair


def head_to_head(result: CriterionResult) -> Section:
    pairs = result["comparisons"]
    blocks = [_matrix(result), _pair_table(result)] if pairs else []
    if result["n_raters"] > 1 and any(pair["these_raters"]["p"] is not None for pair in pairs):
        blocks.append(_these_raters_table(result))
    return Section(_("Head to head"), blocks, folded=True)


def _matrix(result: CriterionResult) -> Table:
    names = [system["name"] for system in result["systems"]]
    digits, sign = score_digits(result["systems"]), 1 if result["higher_is_better"] else -1
    known = [(p, p["difference"]) for p in result["comparisons"] if p["difference"] is not None]
    widest = max((abs(difference) for _pair, difference in known), default=0) or 1
    cells = {}
    for pair, difference in known:
        mark = "*" if pair["significant"] else "†" if pair["these_raters"]["significant"] else ""
        for row, column, gap, won in (
            (pair["a"], pair["b"], difference, pair["wins"]),
            (pair["b"], pair["a"], -difference, pair["losses"]),
        ):
            text = number(gap, digits, signed=True) + mark
            behind = wins(result, row, column) if won else None
            cells[row, column] = Cell(text, sign * gap / widest, pair["significant"], behind)
    rows: list[list[str | Cell]] = [
        [
            f"{place}. {isolated(row)}",
            *(cells.get((row, other), "" if row == other else MISSING) for other in names),
        ]
        for place, row in enumerate(names, 1)
    ]
    columns = [_("System"), *(str(place) for place in range(1, len(names) + 1))]
    note = _("Columns are numbered like the rows. A star marks a significant difference.")
    if scopes_differ(result):
        note = prose([note, _("A dagger marks one that is significant for these raters only.")])
    leads = _("A cell leads to the items on which the row's system beat the column's.")
    return Table(_("The row's score minus the column's"), columns, rows, note, link_note=leads)


def _pair_table(result: CriterionResult) -> Table:
    digits = score_digits(result["systems"])
    pairs = result["comparisons"]
    rows: list[list[str | Cell]] = [
        [
            Cell(
                f"{isolated(pair['a'])} − {isolated(pair['b'])}",
                link=link(system=[pair["a"], pair["b"]]),
            ),
            number(pair["difference"], digits, signed=True),
            interval(pair["low"], pair["high"], digits),
            p_value(pair["p"]),
            p_value(pair["p_adjusted"]),
            number(pair.get("effect_size")),
            _record(pair),
        ]
        for pair in pairs
    ]
    columns = [
        _("Pair"),
        _("Difference"),
        _("95% interval"),
        "p",
        _("Adjusted p"),
        _("Effect size"),
        _("Win/tie/loss"),
    ]
    if result["level"] == "rank":
        note = _("Wins, ties and losses are the first system's, over the screens that showed both.")
    else:
        note = _("Wins, ties and losses are the first system's, over the items judged for both.")
    if not result["direction_known"]:
        note = prose([note, _("A win is the higher score.")])
    caveat = _("Each interval holds for its own pair; only the adjusted p allows for their number.")
    reasons = dict.fromkeys(translated(pair["reason"]) for pair in pairs if pair["reason"])
    return Table(_("Every pair"), columns, rows, prose([note, caveat, *reasons]))


def _these_raters_table(result: CriterionResult) -> Table:
    digits = score_digits(result["systems"])
    rows = [
        [
            f"{isolated(pair['a'])} − {isolated(pair['b'])}",
            interval(test["low"], test["high"], digits),
            p_value(test["p"]),
            p_value(test["p_adjusted"]),
        ]
        for pair in result["comparisons"]
        for test in [pair["these_raters"]]
    ]
    columns = [_("Pair"), _("95% interval"), "p", _("Adjusted p")]
    note = _("These tests ask only whether the same people would say the same on other items.")
    return Table(_("Every pair, for these raters"), columns, rows, note)


def _record(pair: Pair) -> str:
    counts = pair["wins"], pair["ties"], pair["losses"]
    return " / ".join(percent(n / sum(counts)) for n in counts) if any(counts) else MISSING
