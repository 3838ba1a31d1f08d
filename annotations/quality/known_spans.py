"""Known errors as people write and read them, and those on which a pilot's raters agreed."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.utils.translation import gettext as _

from evalhub.core.items import Screen
from evalhub.protocols import Protocol
from evalhub.protocols.known_spans import TOLERANCE, Finding, KnownSpan, KnownSpans
from evalhub.protocols.questions import Spans
from evalhub.protocols.questions.spans import Span

NO_ERRORS = "-"


def span_question(protocol: Protocol, criterion: str) -> Spans | None:
    questions = (one for one in protocol.questions if isinstance(one, Spans))
    return next((one for one in questions if one.criterion_name == criterion), None)


def spans_from_lines(text: str) -> list[dict[str, str]]:
    """Each line is `words | severity | category`. Without words, it is an omission."""
    spans = []
    for line in text.splitlines():
        if line.strip() not in ("", NO_ERRORS):
            cells = (cell.strip() for cell in line.split("|", 2))
            named = zip(("text", "severity", "category"), cells, strict=False)
            span = {name: cell for name, cell in named if cell}
            spans.append(span if "text" in span else {"side": "missing", **span})
    return spans


def _quoted(side: str, words: str) -> str:
    return _("something missing") if side == "missing" else f"“{words}”"


def span_in_words(known: KnownSpan, question: Spans) -> str:
    path = [question.worded("categories", name) for name in known.category.split("/") if name]
    severity = known.severity and question.worded("severities", known.severity)
    kind = ", ".join(filter(None, [severity, " / ".join(path)]))
    words = _quoted(known.side, known.text or f"{known.start}..{known.end}")
    return f"{words} ({kind})" if kind else words


def spans_in_words(known: KnownSpans, question: Spans) -> str:
    return "; ".join(span_in_words(one, question) for one in known.spans) or _("no errors")


def feedback_lines(
    known: KnownSpans, given: Sequence[Span], question: Spans, screen: Screen, key: str
) -> Iterator[str]:
    texts = {"source": screen.source, "missing": ""}
    texts["output"] = next(output.text for output in screen.outputs if output.key == key)
    findings = known.compare(given)
    if not findings:
        yield _("There are no errors, as you said.")
    may_pass = sum(finding.outcome == "extra" for finding in findings) <= known.extra
    for finding in findings:
        if finding.outcome != "extra" or not may_pass:
            yield _sentence(finding, question, texts)


def _sentence(finding: Finding, question: Spans, texts: dict[str, str]) -> str:
    span = finding.given
    values = {
        "error": finding.known and span_in_words(finding.known, question),
        "marked": span and _quoted(span["side"], texts[span["side"]][span["start"] : span["end"]]),
    }
    sentences = {
        "found": _("You found %(error)s."),
        "missed": _("You did not mark %(error)s."),
        "misplaced": _("You marked %(marked)s, but the error is %(error)s."),
        "severity": _("You found the place, but gave it another severity: %(error)s."),
        "category": _("You found the place, but gave it another category: %(error)s."),
        "extra": _("You marked %(marked)s, which is no error."),
    }
    return sentences[finding.outcome] % values


def agreed_spans(marks: Sequence[Sequence[Span]]) -> dict[str, Any] | None:
    """What every one of these raters would have passed; None where they marked unlike things."""
    if len(marks) < 2 or len(set(map(len, marks))) > 1:
        return None
    spans, tolerance = [], TOLERANCE
    # Stored marks are in reading order.
    for same in zip(*marks, strict=True):
        first = same[0]
        alike = {name: first[name] for name in first if all(s[name] == first[name] for s in same)}
        span = {name: alike[name] for name in ("side", "severity", "category") if alike.get(name)}
        if "side" not in span:
            return None
        if span["side"] != "missing":
            starts, ends = ([one[name] for one in same] for name in ("start", "end"))
            if max(starts) >= min(ends):
                return None
            span |= {"start": max(starts), "end": min(ends)}
            tolerance = max(tolerance, max(starts) - min(starts), max(ends) - min(ends))
        spans.append(span)
    return {"spans": spans, "tolerance": tolerance}
