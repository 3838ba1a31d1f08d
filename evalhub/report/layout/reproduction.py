"""A repeated study beside its original."""

from collections.abc import Iterator

from evalhub.core.i18n import _, gettext_noop
from evalhub.report.blocks import Block, Paragraph, Section, Table
from evalhub.report.layout.words import isolated, label_of, series
from evalhub.report.numbers import count, digits_for, number
from evalhub.report.phrases import prose, translated
from evalhub.report.results import Results
from evalhub.report.schema.handover import RepeatedCriterion, Reproduction

_OUTCOMES = {
    "held": gettext_noop("Held"),
    "same_direction": gettext_noop("Same direction, but not significant"),
    "other_direction": gettext_noop("Other direction, but not significant"),
    "reversed": gettext_noop("Reversed"),
    "new": gettext_noop("Significant only in this study"),
}


def reproduction_blocks(report: Results) -> list[Block]:
    found = report.sections.get("reproduction")
    if not found or not found["criteria"]:
        return []
    blocks: list[Block] = [Paragraph(prose(summary(report))), reproduction_table(report, found)]
    rows = [
        [label_of(report.criteria[name]), one["better"], one["worse"], _(_OUTCOMES[one["outcome"]])]
        for name, own in found["criteria"].items()
        for one in own["findings"]
    ]
    if rows:
        columns = [_("Criterion"), _("Better system"), _("Worse system"), _("In this study")]
        table = Table(_("Significant differences in either study"), columns, rows)
        blocks.append(Section(_("Finding by finding"), [table], folded=len(rows) > 10))
    return [Section(_("Beside the original study"), blocks)]


def summary(report: Results) -> Iterator[str]:
    found = report.sections.get("reproduction")
    if not found or not found["criteria"]:
        return
    yield _("This study repeats “%(title)s”.") % {"title": isolated(found["title"])}
    outcomes = [one["outcome"] for own in found["criteria"].values() for one in own["findings"]]
    claims = [outcome for outcome in outcomes if outcome != "new"]
    if claims:
        yield _("Of its significant differences, %(held)s of %(all)s held.") % {
            "held": count(claims.count("held")),
            "all": count(len(claims)),
        }
    else:
        yield _("It had found no significant difference between the systems that both have.")
    if "reversed" in claims:
        yield _("Significantly reversed: %(count)s.") % {"count": count(claims.count("reversed"))}
    missing = [name for own in found["criteria"].values() for name in own["missing_systems"]]
    if missing:
        systems = series(list(dict.fromkeys(missing)))
        yield _("This study has no score for %(systems)s.") % {"systems": systems}


def reproduction_table(report: Results, found: Reproduction) -> Table:
    several = len(found["criteria"]) > 1
    rows: list[list[str]] = []
    starts = []
    notes = [
        _(
            "CV* is the coefficient of variation of the two scores in percent, corrected for the"
            " small sample, on a scale shifted to start at 0: lower is closer."
        )
    ]
    if any(report.criteria[name]["level"] == "rank" for name in found["criteria"]):
        notes.append(_("For comparisons, the scores here are expected win rates."))
    for name, own in found["criteria"].items():
        label = label_of(report.criteria[name])
        digits = digits_for(one["original"] for one in own["scores"])
        starts.append(len(rows))
        for place, one in enumerate(own["scores"]):
            figures = [number(one["original"], digits), number(one["repeated"], digits)]
            named = ["" if place else label] if several else []
            rows.append([*named, one["system"], *figures, number(one["cv_star"])])
        notes.append(_correlations(own, label))
    columns = [_("System"), _("Original"), _("This study"), "CV*"]
    columns = [_("Criterion"), *columns] if several else columns
    caption = _("Scores in the original study and in this one")
    return Table(caption, columns, rows, prose(dict.fromkeys(notes)), starts)


def _correlations(own: RepeatedCriterion, label: str) -> str:
    if own["spearman"]["value"] is None:
        return translated(own["spearman"]["reason"] or "")
    return _("%(criterion)s: Spearman's ρ is %(rho)s and Pearson's r %(r)s over %(n)s systems.") % {
        "criterion": label,
        "rho": number(own["spearman"]["value"]),
        "r": number(own["pearson"]["value"]),
        "n": count(own["spearman"]["n"]),
    }
