"""The answers about a whole study that its records give. An empty one is left to the researcher."""

from collections.abc import Iterator
from statistics import median

from scipy import stats as scipy_stats

from evalhub.core.i18n import _
from evalhub.core.version import __version__
from evalhub.protocols.wording import protocol_wording
from evalhub.release.background import MERGED
from evalhub.release.parts import Setup
from evalhub.report.layout import cards, procedure
from evalhub.report.layout.words import amounts, label_of, score_digits, series
from evalhub.report.numbers import count, number
from evalhub.report.phrases import prose
from evalhub.report.results import Results

_POWER, _LEVEL = 0.8, 0.05


def about_the_study(report: Results, setup: Setup) -> dict[str, str]:
    design, conduct = report.design, report.sections.get("conduct", {})
    shown = _shown(setup)
    known = {
        "1.1.2": design["title"],
        "2.4": design["source_language"],
        "2.5": design["language"],
        "3.1.1": _sample(report),
        "3.1.2": _selection(report, setup),
        **_power(report),
        "3.2.1": _raters(report),
        "3.2.2.2": prose(procedure.pay(conduct)),
        "3.2.3": procedure.recruitment(conduct),
        "3.2.4": prose(
            [_("Raters were shown written instructions."), *procedure.training(conduct)]
        ),
        "3.2.5": _background(setup),
        "3.3.2": _("In a web browser, with EvalHub %(version)s.") % {"version": __version__},
        **_quality_control(report, setup),
        "3.3.4.1": _("In the release: screen.html."),
        "3.3.4.2": _("The instructions, the questions, and: %(texts)s. No system was named.")
        % {"texts": series(shown, 20)},
        "3.3.5": prose(_pace(setup)),
        "3.3.6": _("On every task, raters could report a problem in their own words."),
        "D1": _("In the release: the folder instructions, and screen.html. Versions: %(count)s.")
        % {"count": setup.versions},
        "D3": _consent(report),
    }
    return {number: answer for number, answer in known.items() if answer}


def _shown(setup: Setup) -> list[str]:
    protocol = setup.protocol
    names = {"source": protocol_wording(protocol, "source_label"), "reference": _("Reference")}
    output = protocol_wording(protocol, "output_label")
    if protocol.outputs_per_screen > 1:
        output = f"{output} × {protocol.outputs_per_screen}"
    return [*(names.get(one, one) for one in protocol.show), output]


def _sample(report: Results) -> str:
    design = report.design
    if not design["n"]:
        return _("There are no counted judgments yet.")
    message = _("Up to one for each of %(items)s. In all, %(outputs)s outputs got %(judgments)s.")
    return message % (amounts(design) | {"outputs": count(design["n_outputs"])})


def _selection(report: Results, setup: Setup) -> str:
    if report.design["goal"]:
        return _("Adaptively: judgments went to the systems whose order was still in doubt.")
    sample = setup.settings.get("human_items") or setup.settings.get("sample")
    if not sample:
        return ""
    if sample.get("by"):
        return _("At random by the computer, stratified by %(tag)s.") % {"tag": sample["by"]}
    return _("At random by the computer.")


def _power(report: Results) -> dict[str, str]:
    """Not the power for the differences that were found, which would only restate their p."""
    figures = []
    for result in report.criteria.values():
        differences = [
            pair["standard_error"]
            * scipy_stats.t.ppf([1 - _LEVEL / 2, _POWER], pair["df"] or float("inf")).sum()
            for pair in result["comparisons"]
            if pair["standard_error"] and pair["p"] is not None
        ]
        if differences:
            figure = number(median(differences), score_digits(result["systems"]))
            figures.append(f"{figure} ({label_of(result)})")
    # Tests that hold at every look are wider than their standard errors say.
    if not figures or report.design["goal"]:
        return {}
    return {
        "3.1.3.1": _(
            "After collection, from the standard error of the difference between two systems, as"
            " the median over all pairs."
        ),
        "3.1.3.2": _(
            "80%% for a difference of %(differences)s, in one two-sided test at the 5%% level,"
            " before any correction for testing many pairs."
        )
        % {"differences": series(figures, 40)},
        "3.1.3.3": f"EvalHub {__version__}, evalhub.release.datasheet",
    }


def _raters(report: Results) -> str:
    design = report.design
    values = {"count": count(design["n_raters"]), "excluded": count(len(design["exclusions"]))}
    sentences = [_("Counted: %(count)s. Excluded: %(excluded)s.") % values]
    if design["simulated"]:
        sentences.append(_("The raters were simulated."))
    return prose(sentences)


def _background(setup: Setup) -> str:
    groups: dict[str, list[str]] = {}
    for total in setup.background:
        answer = _("other or no answer") if total["answer"] == MERGED else total["answer"]
        groups.setdefault(total["question"], []).append(f"{answer} ({total['raters']})")
    if all(total["answer"] == MERGED for total in setup.background):
        return ""
    return "\n".join(f"{question} – {_(', ').join(own)}" for question, own in groups.items())


def _quality_control(report: Results, setup: Setup) -> dict[str, str]:
    conduct, checks = report.sections.get("conduct", {}), cards.method_sentences(report)
    questions = (setup.settings.get("quality") or {}).get("background", ())
    used = {
        _("a check that each answer is complete and valid"): True,
        _("screening questions"): any(one.get("accept") for one in questions),
        _("an entry test"): conduct.get("test_tasks"),
        _("hidden control items"): checks,
        _("exclusion of raters"): report.design["exclusions"],
    }
    kinds = series([kind for kind, is_used in used.items() if is_used])
    details = [
        _("The server refused incomplete and invalid answers."),
        *procedure.training(conduct),
        *checks,
        _raters(report),
    ]
    return {"3.3.3.1": _("We used %(kinds)s.") % {"kinds": kinds}, "3.3.3.2": prose(details)}


def _pace(setup: Setup) -> Iterator[str]:
    yield _("EvalHub set no time limit on a task, and let raters stop and come back.")
    if setup.median_seconds is not None and setup.median_minutes is not None:
        yield _(
            "The median task took %(seconds)s seconds, and the median rater worked for"
            " %(minutes)s minutes."
        ) % {"seconds": number(setup.median_seconds, 1), "minutes": number(setup.median_minutes, 1)}


def _consent(report: Results) -> str:
    agreed = procedure.consent(report.sections.get("conduct", {}))
    return agreed and prose([agreed, _("Its text is in the release, in the folder instructions.")])
