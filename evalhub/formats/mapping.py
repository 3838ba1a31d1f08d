"""How a file becomes rows with roles: the part that outputs and judgments share."""

from collections.abc import Collection, Mapping, Sequence
from os import PathLike
from typing import Annotated, Any, Self

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from evalhub.core.i18n import _
from evalhub.errors import InputError, Setting
from evalhub.formats.cells import as_text
from evalhub.formats.text import FilePath
from evalhub.formats.yaml_file import YamlDocument, parse_yaml, read_yaml

__all__ = ["Columns", "Names", "TableMapping", "Text", "as_names", "columns_by_role"]

Columns = Mapping[str, str | Sequence[str]] | Sequence[str] | None
"""Columns by role, or a list of `ROLE=NAME`."""


def _as_text(given: Any) -> Any:
    return given if isinstance(given, list | dict) else as_text(given)


def as_names(given: Any) -> Any:
    """One name or several, as a tuple without empty ones."""
    several = given if isinstance(given, list | tuple) else [given]
    return tuple(name for name in map(_as_text, several) if name != "")


Text = Annotated[str, BeforeValidator(_as_text)]
Names = Annotated[tuple[str, ...], BeforeValidator(as_names)]


class TableMapping(BaseModel):
    model_config = ConfigDict(defer_build=True, frozen=True, extra="forbid", allow_inf_nan=False)

    rows: Text = ""
    """In one JSON document, the path to its records."""
    sheets: Names = ()
    """In a workbook, the sheets to read."""
    columns: dict[str, Names] = {}
    """The columns of each role. None at all says that the file lacks the role."""

    @classmethod
    def of(cls, given: "Self | Mapping[str, Any] | FilePath") -> Self:
        """A mapping from itself, from its keys, or from the file that holds it."""
        if isinstance(given, cls):
            return given
        if isinstance(given, str | PathLike):
            return cls._checked(read_yaml(given))
        return cls._checked(YamlDocument("mapping", given))

    @classmethod
    def from_yaml(cls, text: str, file: str = "mapping") -> Self:
        return cls._checked(parse_yaml(text, file))

    @classmethod
    def _checked(cls, document: YamlDocument) -> Self:
        try:
            return cls.model_validate(document.value or {})
        except ValidationError as error:
            problem = error.errors()[0]
            values = {
                "key": ".".join(map(str, problem["loc"])),
                "keys": ", ".join(cls.model_fields),
            }
            if isinstance(cause := problem.get("ctx", {}).get("error"), InputError):
                message = cause.message
            elif len(problem["loc"]) > (problem["type"] == "extra_forbidden"):
                message = _("The mapping's %(key)s cannot be read. Mend or remove it.") % values
            else:
                message = _("A mapping has only these keys: %(keys)s.") % values
            line = document.line_of(problem["loc"])
            raise InputError(message, file=document.file, line=line) from None

    def to_dict(self) -> dict[str, Any]:
        """What is set, as JSON. A role with one column has its bare name."""
        keys = self.model_dump(mode="json", exclude_defaults=True)
        for role, names in keys.get("columns", {}).items():
            keys["columns"][role] = names[0] if len(names) == 1 else names
        return keys

    def to_yaml(self) -> str:
        return yaml.safe_dump(self.to_dict(), allow_unicode=True, sort_keys=False, width=1000)

    def changed(self, **keys: Any) -> Self:
        return self.model_copy(update=keys)


def columns_by_role(columns: Columns, roles: Collection[str]) -> dict[str, tuple[str, ...]]:
    if isinstance(columns, Mapping):
        pairs = [(role, "=", name) for role in columns for name in as_names(columns[role]) or [""]]
    else:
        pairs = [flag.partition("=") for flag in as_names(columns)]
    named: dict[str, dict[str, None]] = {}
    for role, equals, name in pairs:
        if not equals or (role := role.strip().lower()) not in roles:
            message = _("“%(role)s” is no role of a column. The roles are: %(roles)s.")
            values = {"role": role, "roles": ", ".join(roles)}
            raise InputError(message % values, settings=[Setting("column", "ROLE")])
        named.setdefault(role, {}).update(dict.fromkeys(as_names(name.strip())))
    return {role: tuple(names) for role, names in named.items()}
