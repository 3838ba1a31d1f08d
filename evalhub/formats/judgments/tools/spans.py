"""Error spans and the penalties that they add up to."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from evalhub.core.i18n import _
from evalhub.core.phrases import phrase
from evalhub.errors import Setting
from evalhub.formats import material
from evalhub.formats.cells import as_text
from evalhub.formats.judgment_mapping import JudgmentMapping
from evalhub.formats.judgments.parsed import Findings
from evalhub.formats.judgments.sheet import Sheet, numbers, stacked
from evalhub.protocols import load_protocol

Span = dict[str, Any]
NO_SEVERITY = "none"


class Weights:
    """A protocol's weights, then those that a tool's files are scored with, then the mapping's."""

    def __init__(self, protocol: str, own: Mapping[str, float], stated: JudgmentMapping) -> None:
        question: Any = load_protocol(protocol).questions[0]
        given = (question.weights, {"neutral": 0}, own, stated.weights)
        self.weights = {name.casefold(): weight for one in given for name, weight in one.items()}
        self.question = question.model_copy(update={"weights": self.weights})
        self.used: dict[tuple[str, str], float] = {}

    def penalty(self, spans: Iterable[Span], sheet: Sheet, row: int, found: Findings) -> str:
        total = 0.0
        for span in spans:
            key = severity, _category = span["severity"] or NO_SEVERITY, span["category"]
            if severity not in self.weights:
                self._ask(severity, sheet, row, found)
            if key not in self.used:
                self.used[key] = self.question.weight(*key)
            total += self.used[key]
        return as_text(round(total, 10))

    def _ask(self, severity: str, sheet: Sheet, row: int, found: Findings) -> None:
        self.weights[severity] = self.weights["minor" if severity == NO_SEVERITY else "major"]
        message = _(
            "The severity “%(severity)s” has no weight. Minor weighs %(minor)s, major %(major)s."
        )
        values = {name: as_text(self.weights[name]) for name in ("minor", "major")}
        likely = Setting("weight", severity, as_text(self.weights[severity]))
        found.doubts.append(
            sheet.error(message % {"severity": severity[:40], **values}, row, likely)
        )

    def note(self, found: Findings) -> None:
        severities = {severity for severity, _category in self.used}
        categories = {category.casefold().rstrip("!") for _severity, category in self.used}
        shown = [
            f"{name} {as_text(weight)}"
            for name, weight in self.weights.items()
            if name in severities
            or any(name.endswith(one) or one.startswith(name) for one in categories if one)
        ]
        if shown:
            found.notes.append(
                phrase("Errors were weighed as: %(weights)s.", weights=", ".join(shown))
            )


def spans_json(spans: list[Span]) -> str:
    return json.dumps(spans, ensure_ascii=False)


def scores_and_errors(
    sheet: Sheet,
    rows: pd.DataFrame,
    own: Mapping[str, float],
    stated: JudgmentMapping,
    found: Findings,
) -> pd.DataFrame:
    """From rows with a score as `value` and Appraise's `spans`, a row for each of the two."""
    cells, parsed = rows["spans"], {}
    firsts = cells.drop_duplicates()
    for row, cell in firsts.items():
        try:
            parsed[cell] = material.spans(cell)
        except ValueError as error:
            raise sheet.error(str(error), row) from None
    scores = rows.drop(columns="spans").assign(criterion="score")
    if not any(parsed.values()):
        found.protocol = "direct_assessment"
        return scores
    categories = any(span["category"] for spans in parsed.values() for span in spans)
    found.protocol = "mqm" if categories else "esa"
    weights = Weights(found.protocol, own, stated)
    errors = rows.assign(
        criterion="mqm" if categories else "errors",
        value=cells.map(
            {cell: weights.penalty(parsed[cell], sheet, row, found) for row, cell in firsts.items()}
        ),
        spans=cells.map({cell: spans_json(spans) for cell, spans in parsed.items()}),
    )
    weights.note(found)
    # A task without a slider leaves the score empty, or at 0.
    has_scores = (numbers(rows["value"]) > 0).any()
    return stacked([scores, errors]) if has_scores else errors
