"""A campaign's setting, declared once: its type, default, words, and how it may change.

The check of a campaign file, the forms' fields and the words of a change all follow from it.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from enum import Enum, StrEnum, auto
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel, Field
from pydantic.fields import FieldInfo

__all__ = ["AfterLaunch", "Declaration", "Place", "declared", "placed_in", "section", "setting"]

Model = TypeVar("Model", bound=BaseModel)
_NUMBERS = (int, float, Decimal)
_LIMITS = ("ge", "gt", "le", "lt", "max_length")


class AfterLaunch(Enum):
    FREE = auto()
    RESHAPES_WORK = auto()
    """Slots or assignments follow the change, in steps."""
    NEEDS_FILES = auto()
    """Only a whole campaign file changes it."""
    FIXED = auto()


class Place(StrEnum):
    """Where the pages show a top-level setting. A section's settings go to the section's form."""

    MORE = "more"
    """The last fold of the set-up page and of the Settings page."""
    STOPPING = "stopping"
    """The set-up page's "Budget and stopping", and the Goal page."""


@dataclass(frozen=True)
class Declaration:
    """Words are in English, and translated where they are shown."""

    label: str = ""
    help: str = ""
    label_alone: str = ""
    """For a list of changes, if `label` is clear only within its form."""
    choices: Mapping[str, str] = field(default_factory=dict)
    """The labels of a menu, by value."""
    lines: int = 0
    """The height of the box for a long text."""
    percent: bool = False
    """A share, which pages show times 100."""
    place: str = ""
    after_launch: AfterLaunch = AfterLaunch.FREE
    quoted: bool = False
    """The log gives its values, which must be short and no secret. Always, if it is no text."""

    # What `section` reads from the model:
    key: str = ""
    kind: Any = None
    """The first of its types, such as `int`, `list` or `Literal`."""
    values: tuple[Any, ...] = ()
    """Those of a `Literal`."""
    limits: Mapping[str, Any] = field(default_factory=dict)
    default: Any = None
    required: bool = False
    nullable: bool = False

    @property
    def name(self) -> str:
        return self.key.rpartition(".")[2]

    @property
    def is_number(self) -> bool:
        return self.kind in _NUMBERS


_DECLARED: dict[str, Declaration] = {}


def setting(label: str = "", default: Any = ..., **details: Any) -> Any:
    """A model's field. `details` are those of `Declaration`, and pydantic's limits such as `ge`."""
    limits = {
        name: details.pop(name) for name in (*_LIMITS, "min_length", "pattern") & details.keys()
    }
    model_field = Field(default, **limits)
    model_field.metadata.append(Declaration(label, **details))
    return model_field


def section(name: str) -> Callable[[type[Model]], type[Model]]:
    """Make a model's settings known as `name.KEY`, or with "" as top-level keys."""

    def declare(model: type[Model]) -> type[Model]:
        for key, model_field in model.model_fields.items():
            for given in model_field.metadata:
                if isinstance(given, Declaration):
                    whole = _completed(given, model_field, name, key)
                    _DECLARED[whole.key] = whole
        return model

    return declare


def declared(key: str) -> Declaration:
    """A key such as `pay.per_hour`. One that `setting` did not declare has no words and no rule."""
    return _DECLARED.get(key) or Declaration(key=key)


def placed_in(place: str) -> list[Declaration]:
    return [one for one in _DECLARED.values() if place and one.place == place]


def _completed(given: Declaration, model_field: FieldInfo, section: str, name: str) -> Declaration:
    annotation, constraints = _first_type(model_field.annotation, model_field.metadata)
    kind = get_origin(annotation) or annotation
    is_short = bool(given.label) and kind in (bool, Literal, *_NUMBERS)
    fits_one_field = is_short or (given.label and kind is str)
    return replace(
        given,
        key=f"{section}.{name}" if section else name,
        kind=kind,
        values=get_args(annotation) if kind is Literal else (),
        limits={
            limit: getattr(one, limit)
            for one in constraints
            for limit in _LIMITS
            if getattr(one, limit, None) is not None
        },
        default=None if model_field.is_required() else model_field.default,
        required=model_field.is_required(),
        nullable=NoneType in get_args(model_field.annotation),
        place=given.place or (section if fits_one_field else ""),
        quoted=given.quoted or is_short,
    )


def _first_type(annotation: Any, constraints: list[Any]) -> tuple[Any, list[Any]]:
    """With the constraints that `Annotated` puts on it."""
    if get_origin(annotation) not in (Annotated, Union, UnionType):
        return annotation, constraints
    first, *others = get_args(annotation)
    added = [one for other in others if isinstance(other, FieldInfo) for one in other.metadata]
    return _first_type(first, [*added, *constraints])
