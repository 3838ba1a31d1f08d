"""Marked errors as tables of rates."""

from collections import Counter, defaultdict
from typing import cast

from evalhub.core.i18n import _
from evalhub.protocols.wording import preset_wording
from evalhub.report.blocks import (
    Block,
    Cell,
    Paragraph,
    Section,
    Table,
)
from evalhub.report.layout.links import link
from evalhub.report.layout.words import ranked_names
from evalhub.report.numbers import count, interval, number
from evalhub.report.phrases import translated
from evalhub.report.schema.criterion import CriterionResult
from evalhub.report.schema.protocols import AgreementOnSpans, ErrorTally, MarkedErrors


def _rates(
    caption: str, tallies: dict[str, tuple[int, dict[str, int]]], key: str, tag: str = ""
) -> Table:
    """`key` is the filter's word for the kinds of error, and `tag` narrows it."""
    totals: Counter[str] = Counter()
    for _n, counts in tallies.values():
        totals.update(counts)
    kinds = sorted(totals, key=lambda kind: (-totals[kind], kind))
    rates = {
        kind: [100 * counts.get(kind, 0) / n for n, counts in tallies.values()] for kind in kinds
    }
    ours = set(preset_wording())
    highest = max(map(max, rates.values()))
    rows: list[list[str | Cell]] = [
        [
            Cell(_worded(kind.split("/"), ours), link=link(tag=tag, **{key: kind})),
            *(
                Cell(
                    number(rate, 1),
                    shade=-rate / highest,
                    link=link(system=system, tag=tag, **{key: kind}) if rate else None,
                )
                for system, rate in zip(tallies, own, strict=True)
            ),
        ]
        for kind, own in rates.items()
    ]
    return Table(caption, [_("Error"), *tallies], rows, _("Errors in every 100 judgments."))


def _worded(path: list[str], ours: set[str]) -> str:
    """A researcher's own categories are never translated."""
    return " / ".join(map(_, path) if ours.issuperset(path) else path)


def _by_top_level(categories: dict[str, int]) -> dict[str, int]:
    merged: dict[str, int] = defaultdict(int)
    for path, errors in categories.items():
        merged[path.split("/")[0]] += errors
    return merged


def _by_domain(domains: dict[str, dict[str, ErrorTally]], systems: list[str]) -> list[Block]:
    rates = {
        (domain, system): 100 * sum(tally["severities"].values()) / tally["n"]
        for domain, own in domains.items()
        for system, tally in own.items()
    }
    if not (highest := max(rates.values())):
        return []

    def cell(domain: str, system: str) -> Cell | str:
        if (rate := rates.get((domain, system))) is None:
            return number(None)
        outputs = link(system=system, tag=f"domain:{domain}")
        return Cell(number(rate, 1), shade=-rate / highest, link=outputs)

    rows: list[list[str | Cell]] = [
        [domain, *(cell(domain, system) for system in systems)] for domain in domains
    ]
    note = _("Errors in every 100 judgments.")
    profiles = [
        table
        for domain, own in domains.items()
        for table in _profile(domain, {name: own[name] for name in systems if name in own})
    ]
    return [
        Table(_("Errors by domain"), [_("Domain"), *systems], rows, note),
        Section(_("Kinds of error in each domain"), profiles, folded=True),
    ]


def _profile(domain: str, systems: dict[str, ErrorTally]) -> list[Block]:
    """By category, or by severity where errors have no categories."""
    key = "error" if any(one["categories"] for one in systems.values()) else "severity"
    tallies = {
        name: (one["n"], _by_top_level(one["categories"]) if key == "error" else one["severities"])
        for name, one in systems.items()
    }
    has_errors = any(counts for _n, counts in tallies.values())
    return [_rates(domain, tallies, key, f"domain:{domain}")] if has_errors else []


def _agreement(agreement: AgreementOnSpans) -> Block:
    overall, ours = agreement["all"], set(preset_wording())
    if overall["value"] is None:
        return Paragraph(translated(overall.get("reason") or ""), "note")
    named = {_worded([name], ours): one for name, one in agreement["severities"].items()}
    rows: list[list[str | Cell]] = [
        [name, number(one["value"], 2), interval(one["low"], one["high"])]
        for name, one in ({_("Any severity"): overall} | named).items()
    ]
    note = _(
        "The share of one rater's marked characters that another marked too, in the %(n)s outputs"
        " with several raters. Omissions have no characters, and are left out."
    )
    heads = [_("Error"), _("Character F1"), _("95% interval")]
    return Table(_("Agreement on spans"), heads, rows, note % {"n": count(overall["n"])})


def span_blocks(result: CriterionResult) -> list[Block]:
    figures = cast(MarkedErrors, result["figures"])
    known = figures["systems"]
    systems = {name: known[name] for name in ranked_names(result) if name in known}
    blocks: list[Block] = []
    if any(one["severities"] for one in systems.values()):
        tallies = {name: (one["n"], one["severities"]) for name, one in systems.items()}
        blocks.append(_rates(_("Errors by severity"), tallies, "severity"))
    if any(one["categories"] for one in systems.values()):
        tallies = {name: (one["n"], one["categories"]) for name, one in systems.items()}
        broad = {name: (n, _by_top_level(counts)) for name, (n, counts) in tallies.items()}
        blocks.append(_rates(_("Errors by category"), broad, "error"))
        if broad != tallies:
            title = _("Errors by subcategory")
            blocks.append(Section(title, [_rates(title, tallies, "error")], folded=True))
    if domains := figures.get("domains"):
        blocks += _by_domain(domains, list(systems))
    if agreement := figures.get("agreement"):
        blocks.append(_agreement(agreement))
    if fates := figures.get("suggestions"):
        sentence = _(
            "Raters were shown %(suggested)s suggested spans. They kept %(kept)s as they were,"
            " changed %(changed)s, removed %(removed)s, and added %(added)s of their own."
        )
        blocks.append(Paragraph(sentence % {name: count(n) for name, n in fates.items()}))
    return [Section(_("Marked errors"), blocks)] if blocks else []
