"""The shapes of an item's or an output's `material`: what questions draw on besides the texts."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from evalhub.core.i18n import _

MAX_PARTS = 200


class Settings(BaseModel):
    """Something that a researcher writes: a misspelt key is an error, and `1` may be a label."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        defer_build=True,
    )


class Statement(Settings):
    """A text with optional details, which may be given as the text alone."""

    text: str = Field(min_length=1)

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, given: object) -> object:
        return {"text": given} if isinstance(given, str) else given


class ContentUnit(Statement):
    weight: int = Field(1, ge=1)
    """The number of references that hold it."""


class Check(Statement):
    weight: float = 1
    """The points for meeting it. A negative weight marks something that should not happen."""


class Passage(Statement):
    title: str = ""


class QuizQuestion(Settings):
    question: str = Field(min_length=1)
    options: list[str] = Field(min_length=2, max_length=20)
    answer: str

    @model_validator(mode="after")
    def _answer_is_offered(self) -> Self:
        if self.answer not in self.options:
            raise ValueError(_("The answer must be one of the options, spelt the same."))
        return self


class Material(Settings):
    model_config = ConfigDict(extra="ignore")

    facts: list[tuple[str, ...]] = []
    """The rows of a table; a mapping gives a row for each key."""
    questions: list[QuizQuestion] = Field([], max_length=MAX_PARTS)
    content_units: list[ContentUnit] = Field([], max_length=MAX_PARTS)
    reference_count: int = Field(0, ge=0)
    """How many references the content units were drawn from."""
    goal: str = ""
    opening: str = ""
    rubric: list[Check] = Field([], max_length=MAX_PARTS)
    passages: list[Passage] = []
    """Numbered from 1. An output's own take the place of its item's."""
    claims: list[Statement] = Field([], max_length=MAX_PARTS)
    """An output's."""
    columns: dict[str, str] = {}
    """The cells of the columns that `show` names."""

    @field_validator("facts", mode="before")
    @classmethod
    def _as_rows(cls, given: Any) -> Any:
        if isinstance(given, str):
            given = given.splitlines()
        rows = list(given.items()) if isinstance(given, Mapping) else given
        if not isinstance(rows, list):
            return rows
        return [[str(cell) for cell in r] if isinstance(r, list | tuple) else [r] for r in rows]


NO_MATERIAL = Material()


def read_material(material: Mapping[str, Any]) -> Material:
    return Material.model_validate(material) if material else NO_MATERIAL
