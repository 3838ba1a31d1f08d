"""Sentences of the methods paragraph on what raters did, and on how they were treated."""

from collections.abc import Iterator, Sequence

from evalhub.core.i18n import _, gettext_noop, ngettext
from evalhub.report.layout.words import series, worded_label
from evalhub.report.numbers import count, percent
from evalhub.report.schema.criterion import CriterionResult
from evalhub.report.schema.handover import Conduct

# These say only that there was an answer: "raters rated the score" tells a reader nothing.
_UNNAMED = {"score", "rank", "preference", "label", "value", "rating", "winner"}
_BY_SCORER = {
    "hter": gettext_noop("Raters corrected each output with as few edits as they could."),
    "spans": gettext_noop(
        "Raters marked the errors in each output, and the weights of those errors add up to its"
        " penalty."
    ),
    "reading_time": gettext_noop("We timed how long raters took to read each output."),
    "retention": gettext_noop("Raters guessed words of each source from a summary, or from none."),
    "lite_pyramid": gettext_noop("Raters said which of the content units each summary holds."),
    "turing": gettext_noop("Raters guessed whether a person or a machine wrote each text."),
    "best_worst": gettext_noop("Raters picked the best and the worst output on each screen."),
    "checks": gettext_noop("Raters said which checks of its item's list each output meets."),
    "steps": gettext_noop("Raters marked the first wrong step of each trace, if it had one."),
}
_BY_PRESET = {
    ("comprehension", "accuracy"): gettext_noop(
        "Raters answered multiple-choice questions from each output alone."
    ),
    ("factuality", "support"): gettext_noop(
        "Raters marked each claim of an output as supported by the sources, contradicted by them,"
        " or not found in them."
    ),
}
_TASKS = {
    "comparison": (
        gettext_noop("Raters saw two outputs at a time and said which was better."),
        gettext_noop("Raters saw two outputs at a time and compared them for %(criteria)s."),
    ),
    "ranking": (
        gettext_noop("Raters ranked the outputs on each screen from best to worst."),
        gettext_noop("Raters ranked the outputs on each screen for %(criteria)s."),
    ),
    "scale": (
        gettext_noop("Raters scored each output on a scale from %(low)s to %(high)s."),
        gettext_noop("Raters rated %(criteria)s on a scale from %(low)s to %(high)s."),
    ),
    "number": (
        gettext_noop("Raters gave each output a score."),
        gettext_noop("Raters scored each output for %(criteria)s."),
    ),
    "binary": (
        gettext_noop("Raters answered a yes-or-no question about each output."),
        gettext_noop("Raters answered yes or no for %(quoted)s."),
    ),
    "nominal": (
        gettext_noop("Raters chose a label for each text."),
        gettext_noop("Raters labelled each text for %(quoted)s."),
    ),
}
_DERIVED = gettext_noop("From these answers we worked out %(quoted)s.")


def in_a_sentence(result: CriterionResult) -> str:
    """`Fluency` loses its capital; `HTER` does not."""
    label = worded_label(result)
    return label.lower() if label == label.capitalize() else label


def task_sentences(protocol: str, results: Sequence[CriterionResult]) -> Iterator[str]:
    """One sentence for all the criteria that were answered in the same way."""
    answered = [result for result in results if result["level"] != "text"]
    alike: dict[tuple[str, str, str], list[CriterionResult]] = {}
    for result in sorted(answered, key=lambda one: "derived_from" in one):
        alike.setdefault(_way(protocol, result), []).append(result)
    for (way, low, high), own in alike.items():
        names = list(map(in_a_sentence, own))
        is_named = len(own) > 1 or own[0]["name"].lower() not in _UNNAMED
        message = _TASKS[way][is_named] if way in _TASKS else way
        quoted = [_("“%(name)s”") % {"name": name} for name in names]
        values = {"criteria": series(names, 20), "quoted": series(quoted, 20)}
        yield _(message) % (values | {"low": low, "high": high})
    if len(answered) < len(results):
        yield _("Raters also wrote free text.") if answered else _("Raters wrote free text.")


def _way(protocol: str, result: CriterionResult) -> tuple[str, str, str]:
    """A key of `_TASKS` or a whole sentence, with the ends of a scale."""
    low, high = result["minimum"], result["maximum"]
    if "derived_from" in result:
        return _DERIVED, "", ""
    if (scorer := result.get("scorer", "")) in _BY_SCORER:
        return _BY_SCORER[scorer], "", ""
    if sentence := _BY_PRESET.get((protocol, result["name"])):
        return sentence, "", ""
    if result["level"] == "rank":
        return "comparison" if result["unit"] == "comparison" else "ranking", "", ""
    if result["level"] in ("binary", "nominal"):
        return result["level"], "", ""
    if low is None or high is None:
        return "number", "", ""
    return "scale", f"{low:g}", f"{high:g}"


def conduct_sentences(conduct: Conduct) -> list[str]:
    sentences = recruitment(conduct), consent(conduct), *training(conduct), *pay(conduct)
    return list(filter(None, sentences))


def recruitment(conduct: Conduct) -> str:
    if conduct.get("panel") == "prolific":
        return _("Raters were recruited on Prolific.")
    return _("Raters were recruited through a crowdsourcing panel.") if "panel" in conduct else ""


def consent(conduct: Conduct) -> str:
    if not conduct.get("consented"):
        return ""
    if conduct["consented"] == conduct["raters"]:
        return _("Every rater agreed to a consent form before starting.")
    values = {"count": count(conduct["consented"]), "all": count(conduct["raters"])}
    return _("%(count)s of the %(all)s raters agreed to a consent form.") % values


def training(conduct: Conduct) -> Iterator[str]:
    if tasks := conduct.get("practice_tasks"):
        yield ngettext(
            "Raters first did %(count)s practice task with feedback.",
            "Raters first did %(count)s practice tasks with feedback.",
            tasks,
        ) % {"count": count(tasks)}
    if tasks := conduct.get("test_tasks"):
        yield ngettext(
            "They had to pass an entry test of %(count)s task, with a pass mark of %(mark)s.",
            "They had to pass an entry test of %(count)s tasks, with a pass mark of %(mark)s.",
            tasks,
        ) % {"count": count(tasks), "mark": percent(conduct["pass_mark"])}


def pay(conduct: Conduct) -> Iterator[str]:
    def money(amount: float) -> dict[str, str]:
        digits = 2 if round(amount, 2) == amount else 4
        return {"amount": f"{amount:,.{digits}f} {conduct['currency']}"}

    rates = []
    if "per_task" in conduct:
        rates.append(_("%(amount)s a task") % money(conduct["per_task"]))
    if "per_hour" in conduct:
        rates.append(_("%(amount)s an hour") % money(conduct["per_hour"]))
    if rates:
        yield _("Raters were paid %(rates)s.") % {"rates": series(rates)}
    if "reward" in conduct and rates:
        yield _("Whoever completed the study got at least %(amount)s.") % money(conduct["reward"])
    elif "reward" in conduct:
        yield _("Raters were paid %(amount)s for completing the study.") % money(conduct["reward"])
    if "median_per_hour" in conduct:
        yield _("Their median pay came to %(amount)s an hour.") % money(conduct["median_per_hour"])
