"""The answers about one criterion that a study's records give."""

from evalhub.core.i18n import _, gettext_noop
from evalhub.protocols.questions import Question
from evalhub.release.datasheet.questions import SUBJECTIVE
from evalhub.release.wording import answers_to, prompt_of
from evalhub.report.layout.procedure import task_sentences
from evalhub.report.layout.words import (
    gold_method_name,
    label_of,
    main_agreement,
    method_of,
    statistic_name,
)
from evalhub.report.numbers import estimate
from evalhub.report.phrases import prose, translated
from evalhub.report.results import Results
from evalhub.report.schema.criterion import CriterionResult

_NOT_APPLICABLE = gettext_noop("Does not apply.")


def about_a_criterion(
    report: Results, result: CriterionResult, question: Question
) -> dict[str, str]:
    task = prose(task_sentences(report.protocol, [result]))
    known = {
        "4.2.1": _(SUBJECTIVE) if question.type in ("scale", "slider", "rank") else "",
        "4.2.2": _("Relative") if result["level"] == "rank" else _("Absolute"),
        "4.3.1.1": label_of(result),
        "4.3.2": question.worded("hint", question.hint)
        or _("Only by the instructions and the question."),
        **_scale(result, question, task),
        "4.3.7": prompt_of(question),
        "4.3.8": task,
        **_analysis(result),
        **_agreement(result),
        **_consistency(result),
    }
    return {number: answer for number, answer in known.items() if answer}


def _scale(result: CriterionResult, question: Question, task: str) -> dict[str, str]:
    answers, neither = answers_to(question), _(_NOT_APPLICABLE)
    if question.type in ("scale", "choice", "yes_no"):
        size, control = len(answers), _("A button for each answer.")
    elif question.type == "slider":
        low, high = result["minimum"] or 0, result["maximum"] or 0
        size, control = round(high - low + 1), _("A slider.")
        answers = [f"{low:g}–{high:g}", *answers]
    else:
        described = "\n".join(filter(None, [task, _("; ").join(answers)]))
        return {"4.3.3": neither, "4.3.4": neither, "4.3.5": neither, "4.3.6": described}
    return {"4.3.3": str(size), "4.3.4": "\n".join(answers), "4.3.5": control, "4.3.6": neither}


def _analysis(result: CriterionResult) -> dict[str, str]:
    if result["systems"]:
        method = method_of(result)
        return {"4.3.9": translated(method["axis"]), "4.3.10": translated(method["description"])}
    if "gold" not in result or result["level"] == "text":
        return {}
    gold = _("Gold values come from %(method)s.") % {"method": gold_method_name(result["gold"])}
    return {"4.3.9": gold, "4.3.10": translated(result["reason"])}


def _agreement(result: CriterionResult) -> dict[str, str]:
    name, figure = main_agreement(result) if result["agreement"] else ("", None)
    if figure is None or figure["value"] is None:
        unmeasured = _("Agreement between raters could not be computed.")
        return {"4.3.11.1": unmeasured, "4.3.11.2": _(_NOT_APPLICABLE)}
    method = _("%(statistic)s, with its 95%% interval.") % {"statistic": name}
    return {"4.3.11.1": method, "4.3.11.2": estimate(figure)}


def _consistency(result: CriterionResult) -> dict[str, str]:
    for key in ("intra_alpha", "intra_kappa"):
        if (figure := result["agreement"].get(key)) and figure["value"] is not None:
            method = _("%(statistic)s, with its 95%% interval.")
            name = statistic_name(key, figure)
            return {"4.3.12.1": method % {"statistic": name}, "4.3.12.2": estimate(figure)}
    return {"4.3.12.1": _("It was not measured."), "4.3.12.2": _(_NOT_APPLICABLE)}
