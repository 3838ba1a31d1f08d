"""What every question type provides."""

from abc import abstractmethod
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from statistics import NormalDist
from typing import Annotated, Any, ClassVar, Literal, Protocol

from pydantic import Field, field_validator

from evalhub.core.criteria import Criterion, Level
from evalhub.core.i18n import _
from evalhub.core.items import ItemRecord, Screen, ShownOutput
from evalhub.protocols.answers import InvalidValue, Measurement, clean_mapping
from evalhub.protocols.material import Settings
from evalhub.protocols.parts import Each, check_parts, part_columns, parts_of
from evalhub.protocols.preset_files import preset_definition, preset_names

GRADED_CONTROLS = frozenset({"repeat", "bad_reference", "reference", "gold", "attention"})
LABEL_CONTROLS = frozenset({"repeat", "gold", "attention"})

ScorerName = Literal[
    "",
    "best_worst",
    "checks",
    "hter",
    "huse",
    "lite_pyramid",
    "majority",
    "reading_time",
    "retention",
    "spans",
    "ssa",
    "steps",
    "turing",
    "verdicts",
]
"""The report has a function for each."""


class Random(Protocol):
    """Python's generator or NumPy's."""

    def random(self) -> float: ...


@dataclass(frozen=True, slots=True)
class Subject:
    """What one answer is about."""

    screen: Screen
    output: ShownOutput
    language: str = ""
    pretokenized: bool = False
    answers: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """When measuring: those about the whole screen, by key."""


def perceive(quality: float, rng: Random) -> float:
    """What a simulated rater makes of a quality from 0 to 1."""
    noise = NormalDist(0, 0.08).inv_cdf(0.001 + 0.998 * rng.random())
    return min(1.0, max(0.0, quality + noise))


def _spelt(answer: object) -> object:
    if isinstance(answer, bool):
        return "yes" if answer else "no"
    return answer.strip() if isinstance(answer, str) else answer


class Question(Settings):
    type: str
    name: str = Field(pattern=r"^\w[\w .-]*$", max_length=60)
    """The key of its answer."""
    label: str = ""
    """Its short name in the report."""
    prompt: str = ""
    hint: str = ""
    about: Literal["output", "screen", "document"] = "output"
    required: bool = True
    show_if: dict[str, Annotated[tuple[str, ...], Field(min_length=1)]] = {}
    """Earlier questions, each with the answers for which this one is asked."""
    criterion: str = ""
    """Its name in the report and the exports, where that is not `name`."""
    higher_is_better: bool = True
    scorer: ScorerName = ""

    controls: ClassVar[frozenset[str]] = LABEL_CONTROLS
    longest_output: ClassVar[int | None] = None
    """In characters, where it cannot be asked of an output of any length."""
    stage: ClassVar[int | None] = None
    """0 for a question that prepares an item's material before its outputs are judged."""

    @field_validator("show_if", mode="before")
    @classmethod
    def _list_answers(cls, given: object) -> object:
        if not isinstance(given, Mapping):
            raise ValueError(_("Name a question and its answers, such as {correct: no}."))
        return {
            name: [_spelt(one) for one in (own if isinstance(own, list | tuple) else [own])]
            for name, own in given.items()
        }

    @abstractmethod
    def criteria(self) -> list[Criterion]: ...

    @abstractmethod
    def clean(self, value: object, subject: Subject) -> Any:
        """The value as it is stored. Raises `InvalidValue`."""

    @abstractmethod
    def simulate(self, quality: float, subject: Subject, rng: Random) -> Any: ...

    def measure(self, value: Any, subject: Subject) -> Iterator[Measurement]:
        yield Measurement(subject.output.key, self.criterion_name, float(value))

    @property
    def measures_answer_alone(self) -> bool:
        """Whether `measure` reads no text or material. One that a type writes itself may."""
        return type(self).measure is Question.measure

    def meaning(self) -> object:
        """The settings that decide what a stored value means. Wording is not among them."""
        return None

    def baselines(self) -> dict[str, str]:
        """Systems that it needs beside the researcher's, each with its one output."""
        return {}

    def check_item(self, item: ItemRecord) -> None:
        """Raise `InvalidValue` if the question cannot be asked of this item."""

    def present(self, screen: Screen) -> dict[str, Any]:
        return {
            "name": self.name,
            "type": self.type,
            "prompt": self.worded("prompt", self.prompt)
            or self.worded("label", self.label)
            or self.title,
            "hint": self.worded("hint", self.hint),
            "about": self.about,
            "required": self.required,
        }

    def worded(self, field: str, text: str) -> str:
        """A text from one of its fields, in the reader's language unless a researcher wrote it.

        A list counts as a whole, so that a researcher's labels are never translated in part.
        """
        if _(text) == text:
            return text
        ours = [getattr(one, field) for one in _in_presets(type(self), self.type, self.name)]
        default = type(self).model_fields[field].default
        return _(text) if getattr(self, field) in (default, *ours) else text

    @property
    def criterion_name(self) -> str:
        return self.criterion or self.name

    @property
    def title(self) -> str:
        words = self.criterion_name.replace("_", " ")
        return self.label or words[:1].upper() + words[1:]

    def _criterion(
        self, level: Level, minimum: float | None = None, maximum: float | None = None
    ) -> Criterion:
        return Criterion(
            self.criterion_name,
            level,
            self.higher_is_better,
            minimum,
            maximum,
            self.title,
            self.scorer,
        )


class PartQuestion(Question):
    """A question that may be asked of each turn, content unit, check or claim.

    Its answer then maps each part's number, from 1, to a value.
    """

    each: Each | None = None

    @abstractmethod
    def clean_one(self, value: object) -> Any: ...

    @abstractmethod
    def simulate_one(self, quality: float, rng: Random) -> Any: ...

    def measure_one(self, value: Any) -> Mapping[str, float | str]:
        return {self.criterion_name: float(value)}

    @property
    def shares_parts(self) -> bool:
        """Whether it is asked of the same parts for every output on a screen."""
        return self.about == "screen" or self.each in ("content_unit", "check")

    def parts(self, screen: Screen, output: ShownOutput | None = None) -> dict[str, str]:
        return (
            parts_of(self.each, screen, None if self.shares_parts else output) if self.each else {}
        )

    def check_item(self, item: ItemRecord) -> None:
        check_parts(self.each, item)

    def clean(self, value: object, subject: Subject) -> Any:
        if not self.each:
            return self.clean_one(value)
        return self.clean_parts(value, subject, self.parts(subject.screen, subject.output))

    def clean_parts(self, value: object, subject: Subject, asked: Collection[str]) -> Any:
        """The answers about the parts that were asked about. Any others are dropped."""
        given = clean_mapping(value, self.parts(subject.screen, subject.output))
        answered = [part for part in asked if given.get(part) is not None]
        if self.required and len(answered) < len(asked):
            raise InvalidValue(_("Answer this for every one."))
        return {part: self.clean_one(given[part]) for part in answered}

    def simulate(self, quality: float, subject: Subject, rng: Random) -> Any:
        if not self.each:
            return self.simulate_one(quality, rng)
        parts = self.parts(subject.screen, subject.output)
        return {part: self.simulate_one(quality, rng) for part in parts}

    @property
    def measures_answer_alone(self) -> bool:
        return type(self).measure is PartQuestion.measure and not self.each

    def measure(self, value: Any, subject: Subject) -> Iterator[Measurement]:
        columns = part_columns(self.each, subject.screen, subject.output) if self.each else {}
        for part, one in (value if self.each else {"": value}).items():
            for criterion, measured in self.measure_one(one).items():
                extra = dict(columns.get(part, {}))
                yield Measurement(subject.output.key, criterion, measured, part, extra)

    def present(self, screen: Screen) -> dict[str, Any]:
        shown = super().present(screen)
        if not self.each:
            return shown

        def listed(output: ShownOutput | None) -> list[dict[str, str]]:
            return [{"id": part, "text": text} for part, text in self.parts(screen, output).items()]

        if self.shares_parts or len(screen.outputs) < 2:
            return shown | {"each": self.each, "parts": listed(None)}
        return shown | {"each": self.each, "parts_of": {o.key: listed(o) for o in screen.outputs}}


@lru_cache(maxsize=256)
def _in_presets(model: type[Question], kind: str, name: str) -> list[Question]:
    """The presets' questions of this type and name."""
    stated = (one for preset in preset_names() for one in preset_definition(preset)["questions"])
    return [
        model.model_validate(one) for one in stated if (one["type"], one["name"]) == (kind, name)
    ]
