"""Marked errors by severity, category and domain, and what became of a model's suggestions."""

import json
from collections import Counter
from typing import Any

import pandas as pd

from evalhub.core.criteria import Criterion
from evalhub.report.observations import Observations
from evalhub.report.schema.protocols import ErrorTally, MarkedErrors
from evalhub.report.scorers.span_agreement import agreement_on_spans

Span = dict[str, Any]


def _spans_in(cell: object) -> list[Span] | None:
    """None for a cell that is empty, or that someone's spreadsheet has mangled."""
    try:
        spans = json.loads(cell) if isinstance(cell, str) else cell
    except (ValueError, RecursionError):
        return None
    return spans if isinstance(spans, list) and all(isinstance(s, dict) for s in spans) else None


def marked_errors(observations: Observations, criterion: Criterion) -> MarkedErrors | None:
    rows = observations.counted(criterion)
    if "spans" not in rows:
        return None
    rows = rows.assign(marks=rows["spans"].astype(object).map(_spans_in))
    figures: MarkedErrors = {"systems": _by_system(rows)}
    if "domain" in rows:
        domains = {str(name): _by_system(own) for name, own in rows.groupby("domain") if name}
        if len(tallied := {name: own for name, own in domains.items() if own}) > 1:
            figures["domains"] = tallied
    answers = rows.loc[observations.answers(criterion).index]
    if not observations.raters_are_votes and (agreement := agreement_on_spans(answers)):
        figures["agreement"] = agreement
    if "suggested_spans" in rows and (fates := _fates(answers)):
        figures["suggestions"] = fates
    return figures if figures["systems"] else None


def _by_system(rows: pd.DataFrame) -> dict[str, ErrorTally]:
    judged = rows[rows["marks"].notna()].groupby("system")
    return {str(name): _tally(list(own["marks"])) for name, own in judged}


def _tally(judged: list[list[Span]]) -> ErrorTally:
    spans = [span for own in judged for span in own]
    return {
        "n": len(judged),
        "severities": dict(sorted(Counter(str(s.get("severity")) for s in spans).items())),
        "categories": dict(sorted(Counter(filter(None, map(_category, spans))).items())),
    }


def _category(span: Span) -> str:
    return str(span.get("category") or "")


def _fates(answers: pd.DataFrame) -> dict[str, int] | None:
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
