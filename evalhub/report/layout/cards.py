"""Verdicts and cards as a reader sees them."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from evalhub.core.i18n import _
from evalhub.report.blocks import Block, Facts, Links, Paragraph, Section
from evalhub.report.layout.links import link
from evalhub.report.numbers import count, digits_for, number, p_value, percent
from evalhub.report.phrases import translated
from evalhub.report.results import Results
from evalhub.report.schema.figures import Figure
from evalhub.report.schema.raters import ControlTest, Rater, Repeats, RightAnswers, Speed

_MOST_CARDS = 200
AnyFigure = TypeVar("AnyFigure", bound=Figure)


def verdict_label(passed: bool | None) -> str:
    return {True: _("Passed"), False: _("Failed"), None: _("Undecided")}[passed]


def card_facts(rater: Rater, *, direction_known: bool = True) -> list[tuple[str, str]]:
    """The labelled lines of one entry of `report.raters`."""
    card = rater["card"]
    planted = []
    if marked := card.get("planted_errors"):
        planted.append((_("Planted errors"), _("%(right)s of %(n)s marked") % marked))
    return [
        (
            _("Degraded texts"),
            _line(card["control_test"], lambda f: _control_test(f, direction_known)),
        ),
        *planted,
        (_("Repeats"), _line(card["repeats"], _repeats)),
        (_("Known answers"), _line(card["known_answers"], _right)),
        (_("Attention checks"), _line(card["attention_checks"], _right)),
        (_("Agreement with others"), _line(card["agreement"], _agreement)),
        (_("Competence"), number(rater["competence"])),
        (_("Speed"), _line(card["speed"], _speed)),
        (_("Most frequent answer"), _line(card["straight_lining"], lambda f: percent(f["value"]))),
        (_("Tasks with pasted text"), _line(card["pasted"], lambda f: count(f["n"]))),
    ]


def _line(figure: AnyFigure, show: Callable[[AnyFigure], str]) -> str:
    return translated(figure["reason"] or "") if figure["value"] is None else show(figure)


def _right(figure: RightAnswers) -> str:
    return _("%(right)s of %(n)s right") % figure


def _scaled(value: float | None) -> str:
    return number(value, min(2, digits_for([value])))


def _control_test(figure: ControlTest, direction_known: bool) -> str:
    if figure["p"] is None or figure["value"] is None:
        return translated(figure["reason"] or "")
    values = {"drop": _scaled(abs(figure["value"])), "n": figure["n"], "p": p_value(figure["p"])}
    if not direction_known:
        values["drop"] = _scaled(-figure["value"])
        return _("%(drop)s against the originals on average (n = %(n)s, p: %(p)s)") % values
    if figure["value"] < 0:
        return _("%(drop)s better on average (n = %(n)s, p: %(p)s)") % values
    return _("%(drop)s worse on average (n = %(n)s, p: %(p)s)") % values


def _repeats(figure: Repeats) -> str:
    values: dict[str, Any] = {"n": figure["n"]}
    if figure["measure"] == "gap":
        values["gap"] = _scaled(figure["value"])
        return _("%(gap)s apart on average (n = %(n)s)") % values
    values["share"] = percent(1 - (figure["value"] or 0))
    return _("%(share)s answered the same (n = %(n)s)") % values


def _agreement(figure: Figure) -> str:
    return f"r = {number(figure['value'])} (n = {count(figure['n'])})"


def _speed(figure: Speed) -> str:
    return _("%(seconds)s s a task, %(ratio)s times the usual") % {
        "seconds": number(figure["value"], 1),
        "ratio": number(figure["ratio"], 1),
    }


def card_blocks(report: Results) -> Sequence[Block]:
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
    directed = all(result["direction_known"] for result in report.criteria.values())
    for rater in raters[:_MOST_CARDS]:
        facts = Facts(card_facts(rater, direction_known=directed))
        words = " ".join(map(translated, rater["card"]["evidence"]))
        title = f"{rater['name']} · {verdict_label(rater['passed'])}"
        own = Links([link(_("Read this rater's answers"), rater=rater["name"])])
        blocks.append(Section(title, [Paragraph(words), facts, own], folded=True))
    if len(raters) > _MOST_CARDS:
        note = _("These are the %(n)s most doubtful raters. The JSON report has every card.")
        blocks.append(Paragraph(note % {"n": _MOST_CARDS}, "note"))
    return [Section(_("Rater cards"), blocks, folded=True)]


def method_sentences(report: Results) -> Sequence[str]:
    cards = [rater["card"] for rater in report.raters if "card" in rater]
    checks: dict[str, list[Figure]] = {
        _("degraded outputs"): [card["control_test"] for card in cards],
        _("repeated outputs"): [card["repeats"] for card in cards],
        _("items with known answers"): [card["known_answers"] for card in cards],
        _("attention checks"): [card["attention_checks"] for card in cards],
    }
    used = [name for name, figures in checks.items() if any(one.get("n") for one in figures)]
    if not used:
        return []
    return [
        _(
            "Raters were checked by their agreement with others and by control items "
            "(%(controls)s); on the pooled evidence, %(failed)s of %(raters)s were found careless."
        )
        % {
            "controls": _(", ").join(used),
            "failed": sum(rater["passed"] is False for rater in report.raters),
            "raters": len(cards),
        }
    ]
