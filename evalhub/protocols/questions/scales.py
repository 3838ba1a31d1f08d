"""Questions answered with a number."""

from collections.abc import Iterator
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from evalhub.core.criteria import Criterion
from evalhub.core.i18n import _
from evalhub.core.items import Screen
from evalhub.protocols.answers import Measurement, clean_integer, clean_number
from evalhub.protocols.questions.base import (
    GRADED_CONTROLS,
    PartQuestion,
    Question,
    Random,
    Subject,
    perceive,
)

MAX_READING_SECONDS = 3600


class Scale(PartQuestion):
    """A Likert scale. Its labels are spread evenly over the points, so two name the ends."""

    type: Literal["scale"] = "scale"
    points: int = Field(5, ge=2, le=11)
    minimum: int = Field(1, ge=-10, le=10)
    labels: tuple[str, ...] = ()

    controls = GRADED_CONTROLS

    @model_validator(mode="before")
    @classmethod
    def _count_labels(cls, given: Any) -> Any:
        labels = given.get("labels") if isinstance(given, dict) else None
        if isinstance(labels, list | tuple) and len(labels) > 2:
            return {"points": len(labels), **given}
        return given

    @property
    def maximum(self) -> int:
        return self.minimum + self.points - 1

    def point_labels(self) -> list[str]:
        """A label that would fall between two points is left out."""
        steps = self.points - 1
        places = [divmod(point * (len(self.labels) - 1), steps) for point in range(self.points)]
        return [self.labels[index] if self.labels and not rest else "" for index, rest in places]

    def criteria(self) -> list[Criterion]:
        return [self._criterion("ordinal", self.minimum, self.maximum)]

    def meaning(self) -> object:
        return [self.each, self.minimum, self.maximum]

    def clean_one(self, value: object) -> int:
        return clean_integer(value, self.minimum, self.maximum)

    def simulate_one(self, quality: float, rng: Random) -> int:
        share = perceive(quality if self.higher_is_better else 1 - quality, rng)
        return self.minimum + round(share * (self.points - 1))

    def present(self, screen: Screen) -> dict[str, Any]:
        labels = enumerate(self.point_labels(), self.minimum)
        return super().present(screen) | {
            "minimum": self.minimum,
            "maximum": self.maximum,
            "options": [
                {"value": value, "label": self.worded("labels", label)} for value, label in labels
            ],
        }


class Slider(Question):
    type: Literal["slider"] = "slider"
    minimum: int = 0
    maximum: int = 100
    anchors: dict[int, str] = {}

    controls = GRADED_CONTROLS

    @model_validator(mode="after")
    def _anchors_are_on_the_scale(self) -> Self:
        if self.minimum >= self.maximum:
            raise ValueError(_("The maximum must be above the minimum."))
        if not all(self.minimum <= value <= self.maximum for value in self.anchors):
            raise ValueError(_("Every anchor must lie between the minimum and the maximum."))
        return self

    def criteria(self) -> list[Criterion]:
        return [self._criterion("interval", self.minimum, self.maximum)]

    def meaning(self) -> object:
        return [self.minimum, self.maximum]

    def clean(self, value: object, subject: Subject) -> float:
        return clean_number(value, self.minimum, self.maximum)

    def simulate(self, quality: float, subject: Subject, rng: Random) -> int:
        share = perceive(quality if self.higher_is_better else 1 - quality, rng)
        return self.minimum + round(share * (self.maximum - self.minimum))

    def present(self, screen: Screen) -> dict[str, Any]:
        anchors = sorted(self.anchors.items())
        return super().present(screen) | {
            "minimum": self.minimum,
            "maximum": self.maximum,
            "anchors": [
                {"value": value, "label": self.worded("anchors", label)} for value, label in anchors
            ],
        }


class Stopwatch(Question):
    """Seconds from uncovering the output to the last answer, measured per 100 characters."""

    type: Literal["stopwatch"] = "stopwatch"
    higher_is_better: bool = False
    scorer: Literal["reading_time"] = "reading_time"

    controls = frozenset({"gold", "attention"})

    def criteria(self) -> list[Criterion]:
        return [self._criterion("interval", 0)]

    def clean(self, value: object, subject: Subject) -> float:
        return clean_number(value, 0.001, MAX_READING_SECONDS)

    def simulate(self, quality: float, subject: Subject, rng: Random) -> float:
        seconds = 1 + len(subject.output.text) * (0.1 - 0.05 * perceive(quality, rng))
        return round(min(seconds, MAX_READING_SECONDS), 3)

    def measure(self, value: Any, subject: Subject) -> Iterator[Measurement]:
        # An empty output has no reading speed.
        if characters := len(subject.output.text):
            extra = {"reading_seconds": value, "characters": characters}
            rate = 100 * value / characters
            yield Measurement(subject.output.key, self.criterion_name, rate, extra=extra)
