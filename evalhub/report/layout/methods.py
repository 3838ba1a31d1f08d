"""The methods paragraph, filled in from the study as it really ran."""

import re
from collections.abc import Iterator

from evalhub.i18n import _, ngettext
from evalhub.report.extensions import extensions
from evalhub.report.layout.words import amounts, gold_method_name, main_agreement, series
from evalhub.report.model import Json, Report
from evalhub.report.numbers import count, estimate, number
from evalhub.report.phrases import prose, translated


def methods_paragraph(report: Report) -> str:
    if not report.design["n"]:
        return ""
    results = [result for result in report.criteria.values() if result["n"]]
    sentences = [
        *_collection(report, results),
        *_exclusions(report.design),
        *_ranking(results),
        *_agreement(results),
        *_gold(results),
        *(sentence for each in extensions() for sentence in each.method_sentences(report)),
        _("The analysis was made with EvalHub (%(signature)s).") % {"signature": report.signature},
    ]
    return prose(sentences)


def _collection(report: Report, results: list[Json]) -> Iterator[str]:
    design = report.design
    values = amounts(design) | {"mean": number(design["raters_per_output"], 1)}
    if design["n_systems"]:
        systems = ngettext("%(n)s system", "%(n)s systems", design["n_systems"])
        yield _(
            "We collected %(judgments)s of %(systems)s on %(items)s from %(raters)s, with %(mean)s"
            " judgments of each output on average."
        ) % (values | {"systems": systems % {"n": count(design["n_systems"])}})
    else:
        yield (
            _(
                "We collected %(judgments)s of %(items)s from %(raters)s, with %(mean)s"
                " judgments of each item on average."
            )
            % values
        )
    if design["simulated"]:
        yield _("The raters were simulated.")
    scales = series([_scale(result) for result in results], most=20)
    yield _("We measured %(criteria)s.") % {"criteria": scales}
    if design["citation"]:
        authors_and_year = re.sub(r"(?<=\d{4}\))\..*", "", design["citation"]).rstrip(".")
        yield _("The protocol (%(name)s) follows %(citation)s.") % {
            "name": report.protocol.replace("_", " "),
            "citation": authors_and_year,
        }
    controls = sum(design["controls"].values())
    if controls and design["method"] == "wmt":
        yield _("Raters also made %(count)s control judgments.") % {"count": count(controls)}
    elif controls:
        yield _("A further %(count)s judgments were controls or practice, and enter no score.") % {
            "count": count(controls)
        }


def _in_a_sentence(result: Json) -> str:
    """`Fluency` loses its capital; `HTER` does not."""
    label = translated(result["label"])
    return label.lower() if label == label.capitalize() else label


def _scale(result: Json) -> str:
    label, low, high = _in_a_sentence(result), result["minimum"], result["maximum"]
    if result["level"] not in ("interval", "ordinal") or low is None or high is None:
        return label
    values = {"label": label, "low": f"{low:g}", "high": f"{high:g}"}
    return _("%(label)s (%(low)s to %(high)s)") % values


def _exclusions(design: Json) -> Iterator[str]:
    raters = len(design["exclusions"])
    if not raters:
        yield _("No rater in these data was excluded.")
    else:
        yield ngettext(
            "These figures leave out %(count)s excluded rater.",
            "These figures leave out %(count)s excluded raters.",
            raters,
        ) % {"count": count(raters)}
    reasons = sorted({translated(why).rstrip(".") for why in design["exclusions"].values() if why})
    if reasons:
        yield _("Reasons for exclusion: %(reasons)s.") % {"reasons": "; ".join(reasons[:5])}
    if design["n_excluded"]:
        yield ngettext(
            "In all, %(count)s judgment was excluded.",
            "In all, %(count)s judgments were excluded.",
            design["n_excluded"],
        ) % {"count": count(design["n_excluded"])}


def _ranking(results: list[Json]) -> Iterator[str]:
    labels: dict[str, list[str]] = {}
    for result in results:
        if any(system["low"] is not None for system in result["systems"]):
            labels.setdefault(translated(result["method"]["description"]), []).append(
                _in_a_sentence(result)
            )
    for method, names in labels.items():
        if len(labels) > 1:
            yield _("The following holds for %(criteria)s.") % {"criteria": series(names, most=20)}
        yield method


def _agreement(results: list[Json]) -> Iterator[str]:
    measured: dict[str, list[str]] = {}
    for result in results:
        if not result["agreement"]:
            continue
        name, figure = main_agreement(result)
        if figure["value"] is not None:
            text = _("%(value)s for %(criterion)s") % {
                "value": estimate(figure),
                "criterion": _in_a_sentence(result),
            }
            measured.setdefault(name, []).append(text if len(results) > 1 else estimate(figure))
    for name, figures in measured.items():
        yield _(
            "Agreement between raters, as %(statistic)s with its 95%% interval, was %(values)s."
        ) % {
            "statistic": name,
            "values": series(figures, most=20),
        }
    if not measured and any(result["agreement"] for result in results):
        yield _("Agreement between raters could not be computed.")


def _gold(results: list[Json]) -> Iterator[str]:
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
