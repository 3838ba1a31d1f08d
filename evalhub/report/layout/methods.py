"""The methods paragraph, filled in from the study as it really ran."""

import re
from collections.abc import Iterator

from evalhub.core.conversations import SIMULATED_USER
from evalhub.core.i18n import _, ngettext
from evalhub.core.version import __version__
from evalhub.protocols.catalogue import find_preset
from evalhub.report.layout import adaptive, cards, metrics, protocols, reproduction, standings
from evalhub.report.layout.procedure import conduct_sentences, in_a_sentence, task_sentences
from evalhub.report.layout.words import (
    amounts,
    counted,
    exclusion_reason,
    gold_method_name,
    main_agreement,
    method_of,
    scopes_differ,
    series,
    sole_scope,
)
from evalhub.report.numbers import count, estimate, number
from evalhub.report.phrases import prose, translated
from evalhub.report.results import Results
from evalhub.report.schema.criterion import CriterionResult
from evalhub.report.schema.study import DesignSummary


def methods_paragraph(report: Results) -> str:
    if not report.design["n"]:
        return prose(standings.method_sentences(report))
    results = [result for result in report.criteria.values() if result["n"]]
    sentences = [
        *_collection(report, results),
        *_exclusions(report.design),
        *_ranking(results),
        *_scope(results),
        *_agreement(results),
        *_gold(results),
        *protocols.method_sentences(report),
        *adaptive.method_sentences(report),
        *metrics.method_sentences(report),
        *standings.method_sentences(report),
        *cards.method_sentences(report),
        *reproduction.summary(report),
        _("The analysis was made with EvalHub %(version)s.") % {"version": _version(report)},
    ]
    return prose(sentences)


def _version(report: Results) -> str:
    """A stored report may be older than the code that words it."""
    found = re.match(r"evalhub:([^|]+)", report.signature)
    return found[1] if found else __version__


def _collection(report: Results, results: list[CriterionResult]) -> Iterator[str]:
    design = report.design
    yield _amount_collected(design)
    if SIMULATED_USER in design.get("tags", ()):
        yield _("The dialogues' users were simulated by a model.")
    if design["simulated"]:
        yield _("The raters were simulated.")
    yield from task_sentences(report.protocol, results)
    if design["citation"]:
        source = {"name": _protocol_name(report.protocol), "citation": _authors(design["citation"])}
        if design["adapted"]:
            yield _("The protocol (%(name)s) is adapted from %(citation)s.") % source
        else:
            yield _("The protocol (%(name)s) follows %(citation)s.") % source
    yield from conduct_sentences(report.sections.get("conduct", {}))
    if controls := sum(design["controls"].values()):
        values = {"judgments": counted(controls, design["unit"])}
        if design["method"] == "wmt":
            yield _("Controls added %(judgments)s.") % values
        else:
            yield _("Controls and practice, which enter no score, added %(judgments)s.") % values


def _amount_collected(design: DesignSummary) -> str:
    systems = ngettext("%(n)s system", "%(n)s systems", design["n_systems"])
    mean = number(design["raters_per_screen"] or design["raters_per_output"], 1)
    values = amounts(design) | {
        "mean": mean if mean == "1.0" else mean.removesuffix(".0"),
        "systems": systems % {"n": count(design["n_systems"])},
    }
    if design["unit"] == "comparison":
        message = _(
            "We collected %(judgments)s of %(systems)s on %(items)s from %(raters)s, with %(mean)s"
            " raters for each pair of outputs on average."
        )
    elif design["unit"] == "ranking":
        message = _(
            "We collected %(judgments)s of %(systems)s on %(items)s from %(raters)s, with %(mean)s"
            " raters for each set of outputs on average."
        )
    elif design["n_systems"]:
        message = _(
            "We collected %(judgments)s of %(systems)s on %(items)s from %(raters)s, with %(mean)s"
            " judgments of each output on average."
        )
    else:
        message = _(
            "We collected %(judgments)s of %(items)s from %(raters)s, with %(mean)s"
            " judgments of each item on average."
        )
    return message % values


def _authors(citation: str) -> str:
    """`Name (2004). Title. Venue. Other (2019). Title.` as `Name (2004) and Other (2019)`."""
    cited = re.findall(
        r"(?:^|(?<=\w\w\. )(?<!al\. ))((?:[^.]|(?<=\bal)\.|(?<=\b[A-Z])\.)+\(\d{4}\))", citation
    )
    return series(list(map(_in_own_words, cited))) if cited else citation.rstrip(".")


def _in_own_words(cited: str) -> str:
    names, _space, year = cited.rpartition(" ")
    authors = series(re.split(", and |, | and ", names.removesuffix(" et al.")))
    if names.endswith(" et al."):
        authors = _("%(author)s et al.") % {"author": authors}
    return _("%(authors)s (%(year)s)") % {"authors": authors, "year": year.strip("()")}


def _protocol_name(name: str) -> str:
    """A preset's title without its abbreviation, as it stands inside a sentence."""
    title = _(preset.title) if (preset := find_preset(name)) else name.replace("_", " ")
    title = re.sub(r" ?[(（].*", "", title)
    keeps_capital = title[:2].isupper() or title.startswith("Turing")
    return title if keeps_capital else title[:1].lower() + title[1:]


def _exclusions(design: DesignSummary) -> Iterator[str]:
    raters = len(design["exclusions"])
    if not raters:
        yield _("No rater in these data was excluded.")
    else:
        yield ngettext(
            "These figures leave out %(count)s excluded rater.",
            "These figures leave out %(count)s excluded raters.",
            raters,
        ) % {"count": count(raters)}
    reasons = sorted(
        {exclusion_reason(why).rstrip(".。") for why in design["exclusions"].values() if why}
    )
    if reasons:
        yield _("Reasons for exclusion: %(reasons)s.") % {"reasons": _("; ").join(reasons[:5])}
    if design["n_excluded"]:
        yield ngettext(
            "In all, %(judgments)s was excluded.",
            "In all, %(judgments)s were excluded.",
            design["n_excluded"],
        ) % {"judgments": counted(design["n_excluded"], design["unit"])}


def _ranking(results: list[CriterionResult]) -> Iterator[str]:
    labels: dict[str, list[str]] = {}
    for result in results:
        if any(system["low"] is not None for system in result["systems"]):
            labels.setdefault(translated(method_of(result)["description"]), []).append(
                in_a_sentence(result)
            )
    for method, names in labels.items():
        if len(labels) > 1:
            yield _("The following holds for %(criteria)s.") % {"criteria": series(names, most=20)}
        yield method


def _scope(results: list[CriterionResult]) -> Iterator[str]:
    for scope in dict.fromkeys(filter(None, map(sole_scope, results))):
        concerned = [in_a_sentence(result) for result in results if sole_scope(result) == scope]
        if len(concerned) < sum(bool(result["comparisons"]) for result in results):
            yield _("The following holds for %(criteria)s.") % {"criteria": series(concerned, 20)}
        yield scope
    differing = list(filter(scopes_differ, results))
    if differing:
        yield _(
            "These tests ask whether other raters would say the same on other items. We also tested"
            " each difference with the raters held fixed, which shows it for these raters only."
        )
    for result in differing:
        pairs = result["comparisons"]
        yield _(
            "Significant differences in %(criterion)s: %(these)s of %(all)s for these raters, and"
            " %(others)s for other raters."
        ) % {
            "criterion": in_a_sentence(result),
            "these": count(sum(pair["these_raters"]["significant"] for pair in pairs)),
            "others": count(sum(pair["significant"] for pair in pairs)),
            "all": count(len(pairs)),
        }


def _agreement(results: list[CriterionResult]) -> Iterator[str]:
    measured: dict[str, list[str]] = {}
    for result in results:
        if not result["agreement"]:
            continue
        name, figure = main_agreement(result)
        if figure["value"] is not None:
            text = _("%(value)s for %(criterion)s") % {
                "value": estimate(figure),
                "criterion": in_a_sentence(result),
            }
            measured.setdefault(name, []).append(text if len(results) > 1 else estimate(figure))
    for name, figures in measured.items():
        yield _(
            "Agreement between raters, as %(statistic)s with its 95%% interval, was %(values)s."
        ) % {
            "statistic": name.replace("Pairwise", "pairwise"),
            "values": series(figures, most=20),
        }
    if not measured and any(result["agreement"] for result in results):
        yield _("Agreement between raters could not be computed.")


def _gold(results: list[CriterionResult]) -> Iterator[str]:
    """Gold is worth a sentence where it is the study's product, as there is no ranking."""
    labelled = [r for r in results if r["agreement"] and not r["systems"]]
    for name in dict.fromkeys(gold_method_name(result["gold"]) for result in labelled):
        yield _("Gold values come from %(method)s.") % {"method": name}
    decided = sum(result["gold"]["adjudicated"] for result in results)
    if decided:
        yield ngettext(
            "%(count)s gold value was set by an adjudicator.",
            "%(count)s gold values were set by an adjudicator.",
            decided,
        ) % {"count": count(decided)}
