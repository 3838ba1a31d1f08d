"""From a figure to the judgments behind it, in the keys of the Outputs tab's filter."""

from evalhub.core.i18n import _
from evalhub.report.blocks import Cell, Link
from evalhub.report.layout.words import isolated
from evalhub.report.schema.criterion import CriterionResult


def link(label: str = "", **keys: str | list[str]) -> Link:
    """A list repeats its key. An empty value, such as the name of no system, selects everything."""
    listed = {key: [value] if isinstance(value, str) else value for key, value in keys.items()}
    return Link(tuple((key, one) for key, own in listed.items() for one in own if one), label)


def system_cell(result: CriterionResult, system: str) -> Cell:
    """Its outputs, the worst first. Of a question that not everyone answered, the answered ones."""
    name, order, answered = result["name"], "", ""
    if result["direction_known"]:
        rises = result["higher_is_better"] and result["level"] != "rank"
        order = f"mean:{name}" if rises else f"-mean:{name}"
    if "asked" in result and result["minimum"] is not None:
        answered = f"{name}>={exact(result['minimum'])}"
    return Cell(system, link=link(system=system, answer=answered, sort=order))


def wins(result: CriterionResult, winner: str, loser: str) -> Link:
    names = {"winner": isolated(winner), "loser": isolated(loser)}
    label = _("Where %(winner)s beat %(loser)s") % names
    return link(label, winner=winner, loser=loser, criterion=result["name"])


def exact(number: float) -> str:
    """As a filter must have it: a rounded bound would let other answers in."""
    return repr(float(number)).removesuffix(".0")
