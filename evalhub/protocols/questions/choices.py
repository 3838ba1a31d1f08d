"""Questions answered by picking."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from evalhub.core.criteria import Criterion
from evalhub.core.i18n import _, gettext_noop
from evalhub.core.items import ItemRecord, Screen
from evalhub.protocols.answers import (
    InvalidValue,
    Measurement,
    clean_list,
    clean_mapping,
    clean_option,
)
from evalhub.protocols.material import QuizQuestion, Settings, read_material
from evalhub.protocols.questions.base import PartQuestion, Question, Random, Subject, perceive


class Option(Settings):
    value: str = Field(min_length=1, max_length=200)
    label: str = ""
    hint: str = ""

    @model_validator(mode="before")
    @classmethod
    def _from_value(cls, given: object) -> object:
        return given if isinstance(given, dict | Option) else {"value": given}


class Choice(PartQuestion):
    """One label, or several. With several, each label is a criterion, `NAME:LABEL`."""

    type: Literal["choice"] = "choice"
    labels: tuple[Option, ...] = Field(min_length=2, max_length=200)
    multiple: bool = False

    @model_validator(mode="after")
    def _labels_differ(self) -> Self:
        if len(set(self.values)) < len(self.labels):
            raise ValueError(_("Two labels are the same. Remove one."))
        return self

    @property
    def values(self) -> list[str]:
        return [option.value for option in self.labels]

    def criteria(self) -> list[Criterion]:
        whole = self._criterion("nominal")
        if not self.multiple:
            return [whole]
        return [
            replace(whole, name=f"{whole.name}:{option.value}", label=option.label or option.value)
            for option in self.labels
        ]

    def meaning(self) -> object:
        return [self.each, self.multiple, sorted(self.values)]

    def clean_one(self, value: object) -> str | list[str]:
        values = self.values
        if not self.multiple:
            return clean_option(value, values)
        chosen = {clean_option(one, values) for one in clean_list(value, len(values))}
        return [one for one in values if one in chosen]

    def simulate_one(self, quality: float, rng: Random) -> str | list[str]:
        chosen = self.values[round((1 - perceive(quality, rng)) * (len(self.labels) - 1))]
        return [chosen] if self.multiple else chosen

    def measure_one(self, value: Any) -> Mapping[str, float | str]:
        name = self.criterion_name
        if not self.multiple:
            return {name: value}
        return {f"{name}:{one}": "yes" if one in value else "no" for one in self.values}

    def present(self, screen: Screen) -> dict[str, Any]:
        options = [
            {
                "value": option.value,
                "label": self.worded("labels", option.label) or option.value,
                "hint": self.worded("labels", option.hint),
            }
            for option in self.labels
        ]
        return super().present(screen) | {"options": options, "multiple": self.multiple}


class YesNo(PartQuestion):
    type: Literal["yes_no"] = "yes_no"
    labels: tuple[str, str] = (gettext_noop("Yes"), gettext_noop("No"))
    only_if: str = ""
    """An earlier `yes_no` question. Where that one is answered no, so is this."""

    def criteria(self) -> list[Criterion]:
        own = self._criterion("binary", 0, 1)
        return [replace(own, scorer="checks") if self.each == "check" else own]

    def meaning(self) -> object:
        return [self.each, self.only_if]

    def clean_one(self, value: object) -> bool:
        if not isinstance(value, bool):
            raise InvalidValue(_("Choose one of the options."))
        return value

    def simulate_one(self, quality: float, rng: Random) -> bool:
        return bool(rng.random() < quality) == self.higher_is_better

    def implied(self, value: object, condition: Any) -> object:
        """`value` with a no wherever `condition`, the cleaned answer to `only_if`, has one."""
        if not self.each:
            return value if condition or not isinstance(value, bool | None) else False
        given = {} if value is None else value
        if not isinstance(given, dict):
            return value
        return given | {part: False for part, met in condition.items() if not met}

    def present(self, screen: Screen) -> dict[str, Any]:
        yes, no = (self.worded("labels", label) for label in self.labels)
        options = [{"value": True, "label": yes}, {"value": False, "label": no}]
        return super().present(screen) | {"options": options, "only_if": self.only_if}


class Quiz(Question):
    """The item's own multiple-choice questions, each scored right or wrong."""

    type: Literal["quiz"] = "quiz"

    controls = frozenset({"gold", "attention"})

    @staticmethod
    def _questions(screen: Screen) -> dict[str, QuizQuestion]:
        return {str(n): q for n, q in enumerate(read_material(screen.material).questions, 1)}

    def criteria(self) -> list[Criterion]:
        return [self._criterion("binary", 0, 1)]

    def check_item(self, item: ItemRecord) -> None:
        if not item.material.get("questions"):
            raise InvalidValue(
                _("It has no questions. Add `questions`: a list of question, options and answer.")
            )

    def clean(self, value: object, subject: Subject) -> dict[str, str]:
        questions = self._questions(subject.screen)
        given = clean_mapping(value, questions)
        return {
            part: clean_option(given.get(part), question.options)
            for part, question in questions.items()
            if self.required or given.get(part) is not None
        }

    def simulate(self, quality: float, subject: Subject, rng: Random) -> dict[str, str]:
        return {
            part: q.answer
            if rng.random() < quality
            else q.options[int(rng.random() * len(q.options))]
            for part, q in self._questions(subject.screen).items()
        }

    def measure(self, value: Any, subject: Subject) -> Iterator[Measurement]:
        questions = self._questions(subject.screen)
        for part, chosen in value.items():
            right = float(chosen == questions[part].answer)
            extra = {"chosen": chosen}
            yield Measurement(subject.output.key, self.criterion_name, right, part, extra)

    def present(self, screen: Screen) -> dict[str, Any]:
        parts = [
            {
                "id": part,
                "text": question.question,
                "options": [{"value": option, "label": option} for option in question.options],
            }
            for part, question in self._questions(screen).items()
        ]
        return super().present(screen) | {"parts": parts}
