"""The ranking as a chart and a table."""

from collections.abc import Iterator, Sequence

from evalhub.core.i18n import _
from evalhub.protocols.wording import worded_labels
from evalhub.report.blocks import Block, Cell, Interval, IntervalChart, Paragraph, Section, Table
from evalhub.report.layout.links import link, system_cell
from evalhub.report.layout.words import (
    amounts,
    comparatives,
    label_of,
    method_of,
    scopes_differ,
    score_digits,
    sole_scope,
    unit_plural,
)
from evalhub.report.numbers import MISSING, count, digits_for, interval, number, percent
from evalhub.report.phrases import prose, translated
from evalhub.report.schema.agreement import LabelShares
from evalhub.report.schema.criterion import CriterionResult
from evalhub.report.schema.ranking import Place, System

MOST_LABELS = 12


def axis_title(result: CriterionResult) -> str:
    values = {"axis": translated(method_of(result)["axis"])}
    if not result["direction_known"]:
        return values["axis"]
    if result["higher_is_better"]:
        return _("%(axis)s (higher is better)") % values
    return _("%(axis)s (lower is better)") % values


def ranking_chart(result: CriterionResult) -> IntervalChart:
    rows = [
        Interval(system["name"], system["score"], system["low"], system["high"], system["cluster"])
        for system in result["systems"]
        if system["score"] is not None
    ]
    return IntervalChart(axis_title(result), rows)


def rank_text(system: Place | None) -> str:
    if not system or not system["rank_range"]:
        return MISSING
    best, worst = system["rank_range"]
    return str(best) if best == worst else f"{best}–{worst}"


def _cluster_starts(systems: Sequence[System]) -> list[int]:
    return [i for i in range(1, len(systems)) if systems[i]["cluster"] != systems[i - 1]["cluster"]]


def raw_title(result: CriterionResult) -> str:
    plain = _("Mean rank") if result["level"] == "rank" else _("Raw mean")
    return translated(result.get("raw_label") or plain)


def ranking_table(result: CriterionResult) -> Table:
    systems = result["systems"]
    digits, raw_digits = score_digits(systems), digits_for(system["raw"] for system in systems)
    two_scopes = scopes_differ(result)
    rows: list[list[str | Cell]] = [
        [
            system_cell(result, system["name"]),
            Cell(number(system["score"], digits), strong=_stands_out(system, systems)),
            interval(system["low"], system["high"], digits),
            rank_text(system),
            *([rank_text(system["these_raters"])] if two_scopes else []),
            count(system["cluster"]),
            number(system["raw"], raw_digits),
            count(system["n"]),
        ]
        for system in systems
    ]
    caption = _("%(criterion)s: %(judgments)s by %(raters)s on %(items)s") % (
        amounts(result) | {"criterion": label_of(result)}
    )
    score = translated(method_of(result)["axis"])
    if result["direction_known"]:
        score += " ↑" if result["higher_is_better"] else " ↓"
    columns = [
        _("System"),
        score,
        _("95% interval"),
        _("Rank"),
        *([_("Rank, these raters")] if two_scopes else []),
        _("Cluster"),
        raw_title(result),
        "n",
    ]
    notes = dict.fromkeys(translated(s["reason"]) for s in systems if s["reason"])
    if len(systems) > 1 and systems[0]["rank_range"]:
        notes[_rank_note(result)] = None
    if two_scopes:
        notes[
            _(
                "The intervals, rank and cluster allow for other raters. “These raters” gives the"
                " rank if the same people judged other items."
            )
        ] = None
    if scope := sole_scope(result):
        notes[scope] = None
    if result["unit"] != "judgment":
        unit = {"judgments": unit_plural(result["unit"])}
        notes[_("n counts the %(judgments)s that showed the system.") % unit] = None
    if result["n_parts"]:
        parts = _("The judgments hold %(n)s answers about single turns, units or questions.")
        notes[parts % {"n": count(result["n_parts"])}] = None
    if _reordered_by_the_model(result):
        notes[
            _(
                "Raw means are in another order, as they depend on the raters and items that each"
                " system met."
            )
        ] = None
    return Table(caption, columns, rows, prose(notes), _cluster_starts(systems))


def _reordered_by_the_model(result: CriterionResult) -> bool:
    raws = [system["raw"] for system in result["systems"] if system["raw"] is not None]
    if method_of(result)["name"] != "mixed_model" or result.get("raw_label"):
        return False
    rounded = [round(raw, digits_for(raws)) for raw in raws]
    return rounded != sorted(rounded, reverse=result["higher_is_better"])


def _stands_out(system: System, systems: Sequence[System]) -> bool:
    return system["cluster"] == 1 and bool(_cluster_starts(systems))


def _rank_note(result: CriterionResult) -> str:
    ranks = _("Rank is the range of places that the tests leave open.")
    if not _cluster_starts(result["systems"]):
        return ranks
    if method_of(result)["name"] == "wmt_direct_assessment":
        clusters = _(
            "A cluster ends after a system that is significantly %(better_than)s all below it."
        )
    else:
        clusters = _("Each system is significantly %(better_than)s all those in later clusters.")
    return prose([clusters % comparatives(result), ranks])


def method_note(result: CriterionResult) -> str:
    method = translated(method_of(result)["description"])
    if not any(system["low"] is not None for system in result["systems"]):
        return _("The data are too thin for intervals or tests.")
    if len(result["systems"]) < 2:
        return method
    overlap = _(
        "Two systems can differ significantly though their intervals overlap: go by the ranks."
    )
    return prose([method, overlap])


def other_pair_scores(result: CriterionResult) -> Iterator[Block]:
    if result["level"] != "rank":
        return
    rows = [
        [
            s["name"],
            *(number(x, 3) for x in (s["bradley_terry"], s["expected_wins"], s["trueskill"])),
        ]
        for s in result["systems"]
    ]
    columns = [_("System"), "Bradley-Terry", _("Expected wins"), "TrueSkill"]
    note = ""
    if method_of(result)["name"] != "wmt_trueskill":
        note = _("TrueSkill is from short runs here. To compare it with WMT's, use the wmt method.")
    table = Table(_("The same pairs, scored three ways"), columns, rows, note)
    yield Section(_("Other scores"), [table], folded=True)


def both_ways(result: CriterionResult) -> Iterator[Block]:
    """The ranking with and without the excluded raters."""
    everyone = result.get("with_excluded")
    if not everyone:
        return
    counted = {system["name"]: system for system in result["systems"]}
    digits = score_digits(everyone["systems"])
    others = {system["name"]: system for system in everyone["systems"]}

    def cells(system: System | None) -> list[str]:
        return [number(system["score"], digits), rank_text(system)] if system else [MISSING] * 2

    rows = [
        [name, *cells(counted.get(name)), *cells(others.get(name))] for name in counted | others
    ]
    columns = [_("System"), _("Score without"), _("Rank without"), _("Score with"), _("Rank with")]
    if not everyone["same_clusters"]:
        verdict = _("Counting the excluded raters changes the clusters.")
    elif not everyone["same_order"]:
        verdict = _("Counting the excluded raters changes the order, but not the clusters.")
    else:
        verdict = _("Counting the excluded raters changes neither the order nor the clusters.")
    table = Table(_("Without and with the excluded raters"), columns, rows)
    yield Section(_("Excluded raters"), [Paragraph(verdict), table])


def label_table(result: CriterionResult) -> Table:
    """For labels that have no order: how often each system got each."""
    systems = result["label_shares"]
    totals: dict[str, float] = {}
    for system in systems:
        for label, share in system["shares"].items():
            totals[label] = totals.get(label, 0) + share * system["n"]
    labels = sorted(totals, key=lambda label: -totals[label])[:MOST_LABELS]

    def cell(system: LabelShares, label: str) -> Cell:
        name, share = system["system"], system["shares"].get(label, 0)
        behind = link(system=name, answer=f"{result['name']}={label}")
        is_linked = share and (name or len(systems) == 1)
        return Cell(percent(share, 1), link=behind if is_linked else None)

    rows: list[list[str | Cell]] = [
        [
            system["system"] or _("All judgments"),
            *(cell(system, label) for label in labels),
            count(system["n"]),
        ]
        for system in systems
    ]
    note = _("Only the most frequent labels are shown.") if len(totals) > len(labels) else ""
    caption = _("%(criterion)s: the share of judgments with each label") % {
        "criterion": label_of(result)
    }
    wording = worded_labels(result["name"], result.get("label_wording", {}))
    return Table(caption, ["", *(wording.get(one, one) for one in labels), "n"], rows, note)
