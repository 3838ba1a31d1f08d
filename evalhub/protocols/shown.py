"""One answer, as a researcher reads it."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from evalhub.core.i18n import _
from evalhub.protocols.answers import Measurement

_MILD = ("minor", "neutral", "none", "no-error", "")


@dataclass(frozen=True, slots=True)
class Mark:
    """A stretch of the `output` or the `source`. Offsets count code points, where it has any."""

    side: str
    start: int | None
    end: int | None
    label: str
    is_severe: bool = False


@dataclass(frozen=True, slots=True)
class ShownAnswer:
    text: str
    about: str = ""
    """The statement or the turn, where a question is asked of each."""
    hint: str = ""
    """What a short `text` stands for, such as a point's label on its scale."""
    marks: tuple[Mark, ...] | None = None
    """Empty where the rater found nothing to mark."""
    edit: str | None = None
    """The output as the rater corrected it."""
    is_written: bool = False
    """Whether `text` is the rater's own words."""


def plain_answer(measured: Measurement) -> ShownAnswer:
    """What a measurement says by itself, as one from a file must."""
    value, extra = measured.value, measured.extra
    spans = spans_in(extra)
    return ShownAnswer(
        value if isinstance(value, str) else short_number(value),
        about=str(extra.get("statement", "")),
        marks=None if spans is None else tuple(map(mark_of, spans)),
        edit=str(extra["edit"]) if "edit" in extra else None,
    )


def short_number(value: float) -> str:
    return f"{value:z.2f}".rstrip("0").rstrip(".") if abs(value) >= 1 else f"{value:z.3g}"


def yes_or_no(value: float) -> str:
    return {1.0: _("Yes"), 0.0: _("No")}.get(value) or short_number(value)


def spans_in(extra: Mapping[str, Any]) -> list[dict[str, Any]] | None:
    """None where there is no list of spans, or someone's spreadsheet has mangled it."""
    try:
        spans = json.loads(extra["spans"]) if "spans" in extra else None
    except (ValueError, TypeError, RecursionError):
        return None
    return spans if isinstance(spans, list) and all(isinstance(s, dict) for s in spans) else None


def mark_of(span: Mapping[str, Any], in_words: Callable[[str, str], str] | None = None) -> Mark:
    """`in_words(severity, category)` gives its label."""
    severity, category = (str(span.get(name) or "") for name in ("severity", "category"))
    label = in_words(severity, category) if in_words else error_label(severity, category)
    start, end = span.get("start"), span.get("end")
    if not (isinstance(start, int) and isinstance(end, int) and 0 <= start < end):
        start = end = None
    side = str(span.get("side") or "output")
    return Mark(side, start, end, label, severity.casefold() not in _MILD)


def error_label(severity: str, category: str) -> str:
    return " · ".join(filter(None, [severity, category]))
