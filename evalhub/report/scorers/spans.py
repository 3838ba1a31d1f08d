"""Marked errors by severity and category, and what became of a model's suggestions."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

import pandas as pd

from evalhub.criteria import Criterion
from evalhub.i18n import _
from evalhub.report.blocks import Block, Cell, Paragraph, Section, Table
from evalhub.report.evidence import Evidence
from evalhub.report.model import Json
from evalhub.report.numbers import count, number
from evalhub.report.scorers.scorer import Scorer, ranked_names

Span = dict[str, Any]


def _spans_in(cell: object) -> list[Span] | None:
    """None for a cell that is empty, or that someone's spreadsheet has mangled."""
    try:
        spans = json.loads(cell) if isinstance(cell, str) else cell
    except (ValueError, RecursionError):
        return None
    return spans if isinstance(spans, list) and all(isinstance(s, dict) for s in spans) else None


def _errors(evidence: Evidence, criterion: Criterion) -> Json | None:
    rows = evidence.counted(criterion)
    if "spans" not in rows:
        return None
    systems = {name: _tally(own["spans"]) for name, own in rows.groupby("system")}
    figures: Json = {"systems": {name: tally for name, tally in systems.items() if tally["n"]}}
    if "suggested_spans" in rows and (fates := _fates(evidence.answers(criterion))):
        figures["suggestions"] = fates
    return figures if figures["systems"] else None


def _tally(cells: Iterable[object]) -> Json:
    judged = [spans for spans in map(_spans_in, cells) if spans is not None]
    spans = [span for own in judged for span in own]
    return {
        "n": len(judged),
        "severities": dict(sorted(Counter(str(s.get("severity")) for s in spans).items())),
        "categories": dict(sorted(Counter(filter(None, map(_category, spans))).items())),
    }


def _category(span: Span) -> str:
    return str(span.get("category") or "")


def _fates(answers: pd.DataFrame) -> Json | None:
    """Suggestions kept as they were, changed or removed, and the spans that raters added."""
    fates = dict.fromkeys(("judgments", "suggested", "kept", "changed", "removed", "added"), 0)
    for cells in zip(answers["suggested_spans"], answers["spans"], strict=True):
        suggested, final = map(_spans_in, cells)
        if suggested is None or final is None:
            continue
        unmatched, others = list(final), []
        for span in suggested:
            if span in unmatched:
                unmatched.remove(span)
            else:
                others.append(span)
        for span in others:
            successor = next((one for one in unmatched if _overlap(span, one)), None)
            fates["changed" if successor else "removed"] += 1
            if successor:
                unmatched.remove(successor)
        fates["judgments"] += 1
        fates["suggested"] += len(suggested)
        fates["kept"] += len(suggested) - len(others)
        fates["added"] += len(unmatched)
    return fates if fates["judgments"] else None


def _overlap(a: Span, b: Span) -> bool:
    if a.get("side") != b.get("side"):
        return False
    offsets = [span.get(end) for span in (a, b) for end in ("start", "end")]
    if not all(isinstance(offset, int) for offset in offsets):
        return a.get("side") == "missing"
    return bool(a["start"] < b["end"] and b["start"] < a["end"])


def _rates(caption: str, tallies: dict[str, tuple[int, dict[str, int]]]) -> Table:
    totals: Counter[str] = Counter()
    for _n, counts in tallies.values():
        totals.update(counts)
    kinds = sorted(totals, key=lambda kind: (-totals[kind], kind))
    rates = {
        kind: [100 * counts.get(kind, 0) / n for n, counts in tallies.values()] for kind in kinds
    }
    highest = max(map(max, rates.values()))
    rows: list[list[str | Cell]] = [
        [
            " / ".join(map(_, kind.split("/"))),
            *(Cell(number(rate, 1), shade=-rate / highest) for rate in own),
        ]
        for kind, own in rates.items()
    ]
    return Table(caption, [_("Error"), *tallies], rows, _("Errors in every 100 judgments."))


def _by_top_level(categories: dict[str, int]) -> dict[str, int]:
    merged: dict[str, int] = defaultdict(int)
    for path, errors in categories.items():
        merged[path.split("/")[0]] += errors
    return merged


def _blocks(result: Json) -> list[Block]:
    figures = result["figures"]
    known = figures["systems"]
    systems = {name: known[name] for name in ranked_names(result) if name in known}
    blocks: list[Block] = []
    if any(one["severities"] for one in systems.values()):
        tallies = {name: (one["n"], one["severities"]) for name, one in systems.items()}
        blocks.append(_rates(_("Errors by severity"), tallies))
    if any(one["categories"] for one in systems.values()):
        tallies = {name: (one["n"], one["categories"]) for name, one in systems.items()}
        broad = {name: (n, _by_top_level(counts)) for name, (n, counts) in tallies.items()}
        blocks.append(_rates(_("Errors by category"), broad))
        if broad != tallies:
            title = _("Errors by subcategory")
            blocks.append(Section(title, [_rates(title, tallies)], folded=True))
    if fates := figures.get("suggestions"):
        sentence = _(
            "Raters were shown %(suggested)s suggested spans. They kept %(kept)s as they were,"
            " changed %(changed)s, removed %(removed)s, and added %(added)s of their own."
        )
        blocks.append(Paragraph(sentence % {name: count(n) for name, n in fates.items()}))
    return [Section(_("Marked errors"), blocks)] if blocks else []


SPANS = Scorer(figures=_errors, blocks=_blocks)
