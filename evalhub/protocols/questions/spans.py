"""Errors marked in the text.

A span is `{"start", "end", "side", "severity", "category"}`. Offsets count code points, end
exclusive. `side` is `output`, `source`, or `missing` for an omission, whose offsets are null.
`category` is a path such as `Accuracy/Mistranslation`, empty without a typology.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from evalhub.core.criteria import Criterion
from evalhub.core.i18n import _
from evalhub.core.items import ItemRecord, Screen, ShownOutput
from evalhub.protocols.answers import (
    InvalidValue,
    Measurement,
    clean_integer,
    clean_list,
    clean_mapping,
    clean_option,
)
from evalhub.protocols.questions.base import GRADED_CONTROLS, Question, Random, Subject, perceive

MAX_SPANS = 200
Span = dict[str, Any]


class Spans(Question):
    type: Literal["spans"] = "spans"
    about: Literal["output"] = "output"
    higher_is_better: Literal[False] = False
    scorer: Literal["spans"] = "spans"
    severities: tuple[str, ...] = Field(("minor", "major"), min_length=1, max_length=9)
    categories: tuple[str, ...] = Field((), max_length=200)
    sides: tuple[Literal["output", "source", "missing"], ...] = ("output", "missing")
    weights: dict[str, Annotated[float, Field(ge=0)]] = {"minor": 1, "major": 5}
    """By `severity/category`, else by category, else by severity. A category covers its own."""

    controls = GRADED_CONTROLS

    @model_validator(mode="after")
    def _severities_have_weights(self) -> Self:
        for severity in self.severities:
            if severity.casefold() not in map(str.casefold, self.weights):
                raise ValueError(_("Give the severity %(name)s a weight.") % {"name": severity})
        return self

    def weight(self, severity: str, category: str = "") -> float:
        """A severity that has no weight, such as `No-error`, costs nothing."""
        weights = {name.casefold(): weight for name, weight in self.weights.items()}
        severity = severity.casefold()
        # Google's tables write `Non-translation!`.
        path = category.casefold().rstrip("!").split("/")
        paths = ["/".join(path[:depth]) for depth in range(len(path), 0, -1)]
        names = [name for one in paths for name in (f"{severity}/{one}", one)]
        if not weights.get(severity):
            return 0.0
        return next(weights[name] for name in [*names, severity] if name in weights)

    def penalty(self, spans: Iterable[Mapping[str, Any]]) -> float:
        return float(sum(self.weight(s["severity"], s.get("category") or "") for s in spans))

    def criteria(self) -> list[Criterion]:
        return [self._criterion("interval", 0)]

    def meaning(self) -> object:
        return [sorted(self.severities), sorted(self.categories), sorted(self.weights.items())]

    def check_item(self, item: ItemRecord) -> None:
        for output in item.outputs:
            shown = ShownOutput("a", output.text, material=output.material)
            try:
                self.suggested(Subject(Screen([shown], item.source), shown))
            except InvalidValue as error:
                raise InvalidValue(
                    _("A suggested span for %(system)s is not valid. %(problem)s")
                    % {"system": output.system, "problem": error}
                ) from None

    def suggested(self, subject: Subject) -> list[Span] | None:
        spans = subject.output.material.get("spans")
        return None if spans is None else self.clean(spans, subject)

    def clean(self, value: object, subject: Subject) -> list[Span]:
        spans = [self._clean_span(span, subject) for span in clean_list(value, MAX_SPANS)]
        # The same mark twice is one error. Omissions have no words to tell them by.
        distinct = {
            number if span["side"] == "missing" else tuple(span.values()): span
            for number, span in enumerate(spans)
        }
        return sorted(distinct.values(), key=_place)

    def _clean_span(self, value: object, subject: Subject) -> Span:
        span = clean_mapping(value, ("start", "end", "side", "severity", "category"))
        side = _named("side", span.get("side", "output"), self.sides)
        start = end = None
        if side != "missing":
            length = len(subject.screen.source if side == "source" else subject.output.text)
            start = clean_integer(span.get("start"), 0, length - 1)
            end = clean_integer(span.get("end"), start + 1, length)
        return {
            "start": start,
            "end": end,
            "side": side,
            "severity": _named("severity", span.get("severity"), self.severities),
            "category": _named("category", span.get("category") or "", self.categories or ("",)),
        }

    def simulate(self, quality: float, subject: Subject, rng: Random) -> list[Span]:
        length = len(subject.output.text)
        count = round(3 * (1 - perceive(quality, rng))) if length else 0
        starts = [int(rng.random() * length) for _span in range(count)]
        return [
            {
                "start": start,
                "end": min(length, start + 5),
                "severity": self.severities[0 if rng.random() < quality else -1],
                "category": self.categories[0] if self.categories else "",
            }
            for start in starts
        ]

    def measure(self, value: Any, subject: Subject) -> Iterator[Measurement]:
        extra = {"spans": json.dumps(value, ensure_ascii=False)}
        if (suggested := self.suggested(subject)) is not None:
            extra["suggested_spans"] = json.dumps(suggested, ensure_ascii=False)
        yield Measurement(subject.output.key, self.criterion_name, self.penalty(value), extra=extra)

    def present(self, screen: Screen) -> dict[str, Any]:
        return super().present(screen) | {
            "severities": [
                {"value": name, "label": self.worded("severities", name)}
                for name in self.severities
            ],
            "categories": [
                {"value": path, "label": self._path_in_words(path)} for path in self.categories
            ],
            "sides": list(self.sides),
            "suggested": {
                output.key: self.suggested(Subject(screen, output)) or []
                for output in screen.outputs
            },
        }

    def _path_in_words(self, path: str) -> str:
        return " / ".join(self.worded("categories", name) for name in path.split("/"))


def _place(span: Span) -> tuple[str, int, int]:
    return span["side"], span["start"] or 0, span["end"] or 0


def _named(field: str, value: object, options: tuple[str, ...]) -> str:
    try:
        return clean_option(value, options)
    except InvalidValue:
        raise InvalidValue(
            _("The `%(field)s` of each error must be one of these: %(options)s.")
            % {"field": field, "options": ", ".join(options) or _("none")}
        ) from None
