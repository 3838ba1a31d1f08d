"""Whether a new system is no worse than a baseline, as a test that a build can fail."""

import math
from dataclasses import dataclass
from typing import Literal

from evalhub.core.i18n import _
from evalhub.errors import InputError
from evalhub.planning.sizing import FEW_RATERS
from evalhub.planning.stopping import log_odds
from evalhub.report.assisted.new_systems import ITEMS_TO_BEGIN, items_to_settle
from evalhub.report.numbers import digits_for, interval, number
from evalhub.report.phrases import prose, translated
from evalhub.report.results import Results
from evalhub.report.schema.assisted import Difference
from evalhub.report.schema.criterion import CriterionResult

Outcome = Literal["no_worse", "worse", "undecided"]
EXIT_CODES: dict[Outcome, int] = {"no_worse": 0, "worse": 1, "undecided": 3}


@dataclass(frozen=True)
class Gate:
    outcome: Outcome
    answer: str
    """In a sentence."""
    criterion: str
    basis: Literal["people", "people_and_judge", "calibrated_judge"]
    margin: float
    lead: float | None = None
    """Of the new system, so that above 0 is better. For comparisons, its win rate less a half."""
    low: float | None = None
    high: float | None = None
    human_items: int | None = None
    """How many people should judge to decide it, where only the judge has."""


def compare(
    report: Results, new: str, baseline: str, margin: float = 0, criterion: str | None = None
) -> Gate:
    """It is `no_worse` if the 95% interval of its lead lies above −`margin`, `worse` if below."""
    result = _criterion(report, criterion)
    _check(result, new, baseline, margin)
    unseen = result.get("new_systems")
    if unseen and not {new, baseline} & set(unseen["names"]):
        unseen = None
    basis: Literal["people", "people_and_judge", "calibrated_judge"] = "calibrated_judge"
    if not unseen:
        basis = "people_and_judge" if "control_variate" in result else "people"
    pairs = unseen["comparisons"] if unseen else result["comparisons"]
    pair: Difference | None = next((p for p in pairs if {p["a"], p["b"]} == {new, baseline}), None)
    names = {"new": new, "baseline": baseline, "margin": f"{margin:g}"}
    if report.sections.get("unfinished_change"):
        reason = _("A change of the texts is under way or was interrupted. Finish it first.")
        answer = prose([_sentence("undecided") % names, reason])
        return Gate("undecided", answer, result["name"], basis, margin)
    if pair is None or pair["difference"] is None or pair["low"] is None or pair["high"] is None:
        reason = (unseen and unseen["reason"]) or _why_unranked(report, new, baseline)
        answer = prose([_sentence("undecided") % names, translated(reason)])
        wanted = min(ITEMS_TO_BEGIN, unseen["items"]) if unseen else None
        return Gate("undecided", answer, result["name"], basis, margin, human_items=wanted)
    sign = 1 if (pair["a"] == new) == result["higher_is_better"] else -1
    ends = pair["low"], pair["difference"], pair["high"]
    # Rounded, or the fit's last digits would put a system behind its own copy.
    figures = sorted(round(sign * figure, 6) + 0.0 for figure in ends)
    is_rank = result["level"] == "rank"
    low, lead, high = [math.tanh(figure / 2) / 2 for figure in figures] if is_rank else figures
    doubts = {} if unseen else result.get("unjudged_changes", {})
    doubt = doubts.get(new, 0) + doubts.get(baseline, 0)
    low, high = low - doubt, high + doubt
    outcome: Outcome = "no_worse" if low >= -margin else "worse" if high < -margin else "undecided"
    wanted = None
    if outcome == "undecided" and unseen and unseen["calibration"]:
        bar = -sign * (log_odds(margin) if is_rank else margin)
        wanted = items_to_settle(pair, unseen["calibration"]["item_variance"], unseen["items"], bar)
    digits = digits_for([low, lead, high])
    sizes = {"lead": number(lead, digits), "interval": interval(low, high, digits)}
    said = [
        _sentence(outcome) % names,
        _("Its lead is %(lead)s, 95%% interval %(interval)s.") % sizes,
    ]
    if doubt:
        said.append(_("It allows for a few changed outputs that people have yet to judge."))
    if outcome == "undecided" and not unseen and 1 < result["n_raters"] < FEW_RATERS:
        said.append(_("The interval allows for other raters' tastes, so more raters narrow it."))
    return Gate(outcome, prose(said), result["name"], basis, margin, lead, low, high, wanted)


def _why_unranked(report: Results, *systems: str) -> str:
    for system in systems:
        if system in report.sections.get("set_aside", {}):
            message = _("People have yet to judge enough of the changed outputs of %(system)s.")
            return message % {"system": system}
    return _("Some systems have too few judgments.")


def _sentence(outcome: Outcome) -> str:
    return {
        "no_worse": _("%(new)s is no worse than %(baseline)s, within a margin of %(margin)s."),
        "worse": _("%(new)s is worse than %(baseline)s, by more than the margin of %(margin)s."),
        "undecided": _("It is undecided whether %(new)s trails %(baseline)s by over %(margin)s."),
    }[outcome]


def _criterion(report: Results, name: str | None) -> CriterionResult:
    ordered = {
        k: one for k, one in report.criteria.items() if one["level"] not in ("nominal", "text")
    }
    if not ordered:
        raise InputError(_("Labels and texts have no order, so they rank no systems."))
    if name and name not in ordered:
        message = _("There is no criterion %(name)s. Choose one of: %(names)s.")
        raise InputError(message % {"name": name, "names": ", ".join(ordered)})
    return ordered[name or next(iter(ordered))]


def _check(result: CriterionResult, new: str, baseline: str, margin: float) -> None:
    if not 0 <= margin < math.inf:
        raise InputError(_("The margin is a number from 0 up."))
    if result["level"] == "rank" and margin >= 0.5:
        raise InputError(_("For comparisons this is a win rate above a half: 0.05 means 55%."))
    if new == baseline:
        raise InputError(_("Name two different systems."))


def check_systems(names: list[str], known: list[str]) -> None:
    """A report does not know of a system that nobody has judged, and a campaign does."""
    for name in names:
        if name not in known:
            message = _("There is no system %(name)s. The systems are: %(names)s.")
            raise InputError(message % {"name": name, "names": ", ".join(known)})
