"""Errors whose place is known, and whether someone's marks found them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from evalhub.core.i18n import _
from evalhub.protocols.answers import InvalidValue
from evalhub.protocols.material import Settings
from evalhub.protocols.questions.spans import MAX_SPANS, Span, Spans

TOLERANCE = 10
Outcome = Literal["found", "missed", "misplaced", "severity", "category", "extra"]


class KnownSpan(Settings):
    """Placed by its words, or by offsets. What is left out may be anything."""

    text: str = ""
    start: int | None = Field(None, ge=0)
    end: int | None = Field(None, ge=1)
    side: Literal["output", "source", "missing"] = "output"
    severity: str = ""
    category: str = ""
    """It covers its subcategories."""

    @model_validator(mode="before")
    @classmethod
    def _from_words(cls, given: object) -> object:
        return {"text": given} if isinstance(given, str) else given

    def placed_in(self, text: str) -> Self:
        """With both its words and its offsets. Raises `InvalidValue`."""
        if self.side == "missing":
            return self.model_copy(update={"text": "", "start": None, "end": None})
        start = self._first_place(text) if self.start is None else self.start
        end = self.end or start + len(self.text)
        if not start < end <= len(text) or self.text not in ("", text[start:end]):
            raise InvalidValue(
                _("The text has no such error from %(start)s to %(end)s.")
                % {"start": start, "end": end}
            )
        return self.model_copy(update={"text": text[start:end], "start": start, "end": end})

    def _first_place(self, text: str) -> int:
        if not self.text:
            raise InvalidValue(_("Give each error its `text`, or `side: missing`."))
        if (count := text.count(self.text)) != 1:
            message = (
                _("“%(words)s” is in the text %(count)s times. Add a word, or give its `start`.")
                if count
                else _("“%(words)s” is not in the text. Copy the words exactly.")
            )
            raise InvalidValue(message % {"words": self.text, "count": count})
        return text.index(self.text)


@dataclass(frozen=True)
class Finding:
    outcome: Outcome
    known: KnownSpan | None = None
    given: Span | None = None


class KnownSpans(Settings):
    spans: list[KnownSpan] = Field(max_length=MAX_SPANS)
    tolerance: int = Field(TOLERANCE, ge=0)
    """By how many characters either end of a mark may be off. It must touch the error anyway."""
    extra: int = Field(0, ge=0)
    """How many marks elsewhere are let pass."""

    def placed(self, question: Spans, source: str, output: str) -> Self:
        """Raises `InvalidValue` for an error that nobody could mark."""
        paths = [
            "/".join(category.split("/")[:depth])
            for category in question.categories
            for depth in range(1, category.count("/") + 2)
        ]
        spans = [
            span.model_copy(
                update={
                    "side": _one_of(span.side, question.sides),
                    "severity": _one_of(span.severity, question.severities),
                    "category": _one_of(span.category, list(dict.fromkeys(paths))),
                }
            ).placed_in(source if span.side == "source" else output)
            for span in self.spans
        ]
        return self.model_copy(update={"spans": spans})

    def is_met_by(self, given: Sequence[Span]) -> bool:
        outcomes = [finding.outcome for finding in self.compare(given)]
        return set(outcomes) <= {"found", "extra"} and outcomes.count("extra") <= self.extra

    def compare(self, given: Sequence[Span]) -> list[Finding]:
        """What became of each placed error, then the marks that are near none of them."""
        found = self._matching(given)
        left = [span for number, span in enumerate(given) if number not in found]
        marks = {known: given[number] for number, known in found.items()}
        findings = []
        for number, known in enumerate(self.spans):
            nearby = [span for span in left if _touches(known, span)]
            if number in marks:
                findings.append(Finding("found", known, marks[number]))
            elif nearby:
                nearest = max(nearby, key=lambda span: self._outcome(known, span) != "misplaced")
                findings.append(Finding(self._outcome(known, nearest), known, nearest))
                left.remove(nearest)
            else:
                findings.append(Finding("missed", known))
        # An error of several words may have been marked in two pieces.
        placed = [known for known in self.spans if known.side != "missing"]
        pieces = [span for span in left if any(self._lies_within(k, span) for k in placed)]
        return findings + [Finding("extra", given=span) for span in left if span not in pieces]

    def _matching(self, given: Sequence[Span]) -> dict[int, int]:
        """As many errors as can each have a mark of their own: the error's number by the mark's."""
        owner: dict[int, int] = {}

        def claim(known: int, tried: set[int]) -> bool:
            for number, span in enumerate(given):
                if number not in tried and self._outcome(self.spans[known], span) == "found":
                    tried.add(number)
                    if number not in owner or claim(owner[number], tried):
                        owner[number] = known
                        return True
            return False

        for known in range(len(self.spans)):
            claim(known, set())
        return owner

    def _outcome(self, known: KnownSpan, span: Span) -> Outcome:
        if not _touches(known, span):
            return "missed"
        ends = [(known.start, span["start"]), (known.end, span["end"])]
        if any(abs((wanted or 0) - (end or 0)) > self.tolerance for wanted, end in ends):
            return "misplaced"
        if known.severity not in ("", span["severity"]):
            return "severity"
        is_covered = f"{span['category']}/".startswith(f"{known.category}/")
        return "found" if is_covered or not known.category else "category"

    def _lies_within(self, known: KnownSpan, span: Span) -> bool:
        start, end = (known.start or 0) - self.tolerance, (known.end or 0) + self.tolerance
        return _touches(known, span) and start <= span["start"] and span["end"] <= end


def _touches(known: KnownSpan, span: Span) -> bool:
    if known.side != span["side"]:
        return False
    return known.side == "missing" or (span["start"] < known.end and known.start < span["end"])


def _one_of(name: str, options: Sequence[str]) -> str:
    if not name:
        return ""
    for option in options:
        if option.casefold() == name.casefold():
            return option
    raise InvalidValue(
        _("Nobody can mark an error as %(name)s. Choose from these: %(options)s.")
        % {"name": name, "options": ", ".join(options) or _("none")}
    )


def marks_planted_error(spans: Sequence[Mapping[str, Any]], start: int, end: int) -> bool:
    """Whether a mark touches it without being so long that it would touch anything."""
    longest = 3 * (end - start) + 2 * TOLERANCE
    return any(
        span["start"] < end and start < span["end"] and span["end"] - span["start"] <= longest
        for span in spans
        if span["side"] == "output"
    )
