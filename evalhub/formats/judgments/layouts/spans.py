"""Error spans and the penalties that they add up to."""

import json
from collections.abc import Iterable
from functools import cache
from typing import Any

import pandas as pd

from evalhub.formats.cells import as_text
from evalhub.formats.items import material
from evalhub.formats.judgments.sheet import Sheet, numbers, stacked
from evalhub.protocols import load_protocol

Span = dict[str, Any]


@cache
def _weight(protocol: str, severity: str, category: str) -> float:
    question: Any = load_protocol(protocol).questions[0]
    if category == "Linguistic conventions/Punctuation" and question.weight(severity):
        # Appraise's name for it. Scores published from its files count even a major one as 0.1.
        severity, category = "minor", "Fluency/Punctuation"
    return question.weight(severity, category)


def penalty(protocol: str, spans: Iterable[Span]) -> str:
    total = sum(_weight(protocol, span["severity"], span["category"]) for span in spans)
    return as_text(round(float(total), 10))


def spans_json(spans: list[Span]) -> str:
    return json.dumps(spans, ensure_ascii=False)


def scores_and_errors(
    sheet: Sheet, rows: pd.DataFrame, cells: pd.Series
) -> tuple[str, pd.DataFrame]:
    """The protocol that scores and Appraise-style spans show, and the rows for its criteria."""
    parsed = {}
    for row, cell in cells.drop_duplicates().items():
        try:
            parsed[cell] = material.spans(cell)
        except ValueError as error:
            raise sheet.error(str(error), row) from None
    scores = rows.assign(criterion="score")
    if not any(parsed.values()):
        return "direct_assessment", scores
    categories = any(span["category"] for spans in parsed.values() for span in spans)
    protocol = "mqm" if categories else "esa"
    errors = rows.assign(
        criterion="mqm" if categories else "errors",
        value=cells.map({cell: penalty(protocol, spans) for cell, spans in parsed.items()}),
        spans=cells.map({cell: spans_json(spans) for cell, spans in parsed.items()}),
    )
    # A task without a slider leaves the score empty, or at 0.
    has_scores = (numbers(rows["value"]) > 0).any()
    return protocol, stacked([scores, errors]) if has_scores else errors
