"""A rubric's checks, an agent's wrong steps and the strength of preferences, by system."""

from typing import cast

from evalhub.core.i18n import _
from evalhub.protocols.questions.rank import VERDICTS
from evalhub.report.blocks import Block, Cell, Table
from evalhub.report.layout.words import ranked_names
from evalhub.report.numbers import MISSING, count, percent
from evalhub.report.schema.criterion import CriterionResult
from evalhub.report.schema.protocols import FailedCheck, FailedChecks, Verdicts, WrongSteps

_TOOLS_NAMED = 3


def check_blocks(result: CriterionResult) -> list[Block]:
    figures = cast(FailedChecks, result["figures"])
    systems = figures["systems"]
    totals = Table(
        _("Checks failed by each system"),
        [_("System"), _("Wanted, but missed"), _("Unwanted, but there"), _("Checks")],
        [
            [name, percent(one["missed"]), percent(one["faults"]), count(one["n"])]
            for name, one in systems.items()
        ],
        _("A check with a negative weight describes something unwanted."),
    )
    if not figures["checks"]:
        return [totals]
    note = _("Each figure is the share of raters who failed the system, averaged over the items.")
    if len(figures["checks"]) < figures["n_failed"]:
        more = _("Of %(count)s checks that were failed, these cost each system the most points.")
        note = f"{note} {more % {'count': count(figures['n_failed'])}}"
    columns = [_("Check"), _("Weight"), _("Items"), *systems]
    rows = [_check_row(check, list(systems)) for check in figures["checks"]]
    return [totals, Table(_("Which checks each system fails"), columns, rows, note)]


def _check_row(check: FailedCheck, systems: list[str]) -> list[str | Cell]:
    text, shares = check["text"], map(check["failed"].get, systems)
    if check["n_items"] == 1:
        text = _("%(check)s (item %(item)s)") % {"check": text, "item": check["first_item"]}
    cells = [MISSING if share is None else Cell(percent(share), -share) for share in shares]
    return [text, f"{check['weight']:+g}".replace("-", "−"), count(check["n_items"]), *cells]


def step_blocks(result: CriterionResult) -> list[Block]:
    figures = cast(WrongSteps, result["figures"])
    rows = [
        [
            name,
            f"{one['median_step']:g}",
            f"{one['median_length']:g}",
            _commonest(one["tools"]),
            count(one["n"]),
        ]
        for name in ranked_names(result)
        if (one := figures["systems"].get(name))
    ]
    columns = [_("System"), _("Median step"), _("Median steps in all"), _("Most often at"), "n"]
    note = _("Only judgments that found a wrong step count here.")
    if figures["pairs"]:
        same = _(
            "Where two raters both found one, it was the same step in %(same)s of %(n)s pairs."
        )
        pairs = {"same": count(figures["pairs_on_one_step"]), "n": count(figures["pairs"])}
        note = f"{note} {same % pairs}"
    return [Table(_("The first wrong step"), columns, rows, note)]


def _commonest(tools: dict[str, int]) -> str:
    first = sorted(tools, key=lambda tool: (-tools[tool], tool))[:_TOOLS_NAMED]
    message = _("a message")
    return ", ".join(f"{tool or message} ({count(tools[tool])})" for tool in first)


def verdict_blocks(result: CriterionResult) -> list[Block]:
    systems = cast(Verdicts, result["figures"])["systems"]
    given = [name for name in VERDICTS if any(name in own for own in systems.values())]
    rows = [
        [name, *(percent(own.get(one, 0) / total) for one in given), count(total)]
        for name in ranked_names(result)
        if (total := sum((own := systems.get(name, {})).values()))
    ]
    columns = [_("System"), *(_(VERDICTS[name]) for name in given), "n"]
    note = _("In the ranking a strong preference is one win, and “both are bad” is a tie.")
    return [Table(_("How each system fared in its comparisons"), columns, rows, note)]
