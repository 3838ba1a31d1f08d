"""Verdicts and cards as a reader sees them."""

from collections.abc import Callable, Sequence
from typing import Any

from evalhub.i18n import _
from evalhub.report.blocks import Block, Facts, Paragraph, Section
from evalhub.report.model import Json, Report
from evalhub.report.numbers import count, digits_for, number, p_value, percent
from evalhub.report.phrases import translated

_MOST_CARDS = 200


def verdict_label(passed: bool | None) -> str:
    return {True: _("Passed"), False: _("Failed"), None: _("Undecided")}[passed]


def card_facts(rater: Json) -> list[tuple[str, str]]:
    """The labelled lines of one entry of `report.raters`."""
    card = rater["card"]

    def line(key: str, show: Callable[[Json], str]) -> str:
        figure = card[key]
        return translated(figure["reason"]) if figure["value"] is None else show(figure)

    def right(figure: Json) -> str:
        return _("%(right)s of %(n)s right") % figure

    return [
        (_("Degraded texts"), line("control_test", _control_test)),
        (_("Repeats"), line("repeats", _repeats)),
        (_("Known answers"), line("known_answers", right)),
        (_("Attention checks"), line("attention_checks", right)),
        (_("Agreement with others"), line("agreement", _agreement)),
        (_("Competence"), number(rater.get("competence"))),
        (_("Speed"), line("speed", _speed)),
        (_("Most frequent answer"), line("straight_lining", lambda f: percent(f["value"]))),
        (_("Tasks with pasted text"), line("pasted", lambda f: count(f["n"]))),
    ]


def _scaled(value: float) -> str:
    return number(value, min(2, digits_for([value])))


def _control_test(figure: Json) -> str:
    if figure["p"] is None:
        return translated(figure["reason"])
    values = {"drop": _scaled(abs(figure["value"])), "n": figure["n"], "p": p_value(figure["p"])}
    if figure["value"] < 0:
        return _("%(drop)s better on average (n = %(n)s, p: %(p)s)") % values
    return _("%(drop)s worse on average (n = %(n)s, p: %(p)s)") % values


def _repeats(figure: Json) -> str:
    values: dict[str, Any] = {"n": figure["n"]}
    if figure["measure"] == "gap":
        values["gap"] = _scaled(figure["value"])
        return _("%(gap)s apart on average (n = %(n)s)") % values
    values["share"] = percent(1 - figure["value"])
    return _("%(share)s answered the same (n = %(n)s)") % values


def _agreement(figure: Json) -> str:
    return f"r = {number(figure['value'])} (n = {count(figure['n'])})"


def _speed(figure: Json) -> str:
    return _("%(seconds)s s a task, %(ratio)s times the usual") % {
        "seconds": number(figure["value"], 1),
        "ratio": number(figure["ratio"], 1),
    }


def card_blocks(report: Report) -> Sequence[Block]:
    raters = [rater for rater in report.raters if "card" in rater]
    if not raters:
        return []
    raters.sort(key=lambda rater: (rater["passed"] is not False, rater["card"]["log10_odds"]))
    verdicts = [rater["passed"] for rater in raters]
    blocks: list[Block] = [
        Paragraph(
            _(
                "Passed: %(passed)s. Failed: %(failed)s. Undecided: %(open)s. Failing takes "
                "pooled evidence of at least 30 to one that the answers do not depend on "
                "the texts. Being harsh, lenient or fast is no fault."
            )
            % {
                "passed": verdicts.count(True),
                "failed": verdicts.count(False),
                "open": verdicts.count(None),
            }
        )
    ]
    for rater in raters[:_MOST_CARDS]:
        words = " ".join(map(translated, rater["card"]["evidence"]))
        title = f"{rater['name']} · {verdict_label(rater['passed'])}"
        blocks.append(Section(title, [Paragraph(words), Facts(card_facts(rater))], folded=True))
    if len(raters) > _MOST_CARDS:
        note = _("These are the %(n)s most doubtful raters. The JSON report has every card.")
        blocks.append(Paragraph(note % {"n": _MOST_CARDS}, "note"))
    return [Section(_("Rater cards"), blocks, folded=True)]
