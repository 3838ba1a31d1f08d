"""One file's rows, each with the roles that its cells play."""

import re
from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from evalhub.errors import InputError
from evalhub.formats import limits
from evalhub.formats.campaign_file import ITEM_ROLES
from evalhub.formats.cells import as_name, as_number, as_text, is_no_value
from evalhub.formats.items import material
from evalhub.formats.names import USUAL_NAMES, columns_named, plain_name
from evalhub.formats.table import Table
from evalhub.i18n import _

MEDIA_ROLES = ("image", "audio", "video")
_NAME_ROLES = ("item", "system", "document", "pair", *MEDIA_ROLES)
_NUMBERED_REFERENCE = re.compile(r"(reference|ref|参考译文)([0-9]+|[a-d])")


class Row(NamedTuple):
    """What one line says. `fields` maps roles to values, and `tags` to a mapping of the rest."""

    file: str
    line: int
    fields: dict[str, Any]

    def error(self, message: str) -> InputError:
        return InputError(message, file=self.file, line=self.line)


def _logprob(cell: Any) -> float | None:
    text = as_text(cell)
    if (number := as_number(text)) is None and not is_no_value(text):
        message = _("%(value)s is not a finite number. Mend it, or leave the cell empty.")
        raise ValueError(message % {"value": text[:40]})
    return number


def _media(cell: Any) -> list[str]:
    return [name.strip() for name in material.references(cell)]


def _source(cell: Any) -> Any:
    return material.messages(cell) if material.is_dialogue(cell) else as_text(cell)


def _output(cell: Any) -> str:
    if isinstance(cell, list) and len(cell) == 1:
        cell = cell[0]
    if isinstance(cell, dict) and "content" in cell:
        cell = cell["content"]
    if isinstance(cell, list | dict):
        raise ValueError(_("An output must be one text. Name the column that holds it."))
    return as_text(cell)


_PARSERS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(_NAME_ROLES, lambda cell: as_name(as_text(cell))),
    **dict.fromkeys(MEDIA_ROLES, _media),
    "output": _output,
    "source": _source,
    "reference": material.references,
    "context": material.context,
    "messages": material.messages,
    "facts": material.facts,
    "questions": material.questions,
    "content_units": material.content_units,
    "spans": material.spans,
    "logprob": _logprob,
}


def parsed(role: str, cell: Any, file: str, line: int) -> Any:
    """A cell's value in its role, within the limits."""
    try:
        value = _PARSERS.get(role, as_text)(cell)
    except ValueError as error:
        raise InputError(f"{role}: {error}", file=file, line=line) from None
    except RecursionError:
        raise limits.too_deep(file, line) from None
    limit = limits.NAME_CHARACTERS if role in _NAME_ROLES[:4] else limits.TEXT_CHARACTERS
    if len(value if isinstance(value, str) else str(value)) > limit:
        raise limits.too_long(limit, file, line)
    return value


def item_columns(
    table: Table, given: Mapping[str, str], *, lenient: bool = False
) -> dict[str, str]:
    """The column for each role: as given, or else by its usual names.

    With `lenient`, a given column that this table lacks is taken to be in another one.
    """
    present = set(map(plain_name, table.columns))
    roles = {
        role: table.column(name)
        for role, name in given.items()
        if not lenient or plain_name(name) in present
    }
    for role in ITEM_ROLES:
        usual = "text" if role == "output" else role
        if role not in roles and (column := table.find(usual, roles.values())):
            roles[role] = column
    if "item" not in roles and "document" in roles and "document" not in given:
        roles["item"] = roles.pop("document")
    if "messages" in roles and "output" in roles:
        if "messages" in given and "output" not in given:
            del roles["output"]
        else:
            roles["context"] = roles.pop("messages")
    return roles


def needs_column(table: Table, role: str) -> InputError:
    message = _(
        "No column is known to hold the %(role)s. The columns are: %(columns)s. "
        "Name it under data, as columns: {%(role)s: NAME}."
    )
    values = {"role": role, "columns": table.listed()}
    return InputError(message % values, file=table.file, line=table.header_line or None)


def _more_references(table: Table, roles: Mapping[str, str]) -> list[str]:
    free = (name for name in table.columns if name not in roles.values())
    return [name for name in free if _NUMBERED_REFERENCE.fullmatch(plain_name(name))]


def _tag_columns(table: Table, used: set[str]) -> dict[str, str]:
    """The tag's name for each other column. A tag may not take the name of a judgment's column."""
    inside = tuple(f"{name}." for name in used)
    return {
        name: "domain" if plain_name(name) in USUAL_NAMES["domain"] else name
        for name in table.columns
        if name not in used and name not in table.unnamed and not name.startswith(inside)
    }


def table_rows(table: Table, roles: Mapping[str, str]) -> Iterator[Row]:
    index = {name: number for number, name in enumerate(table.columns)}
    references = _more_references(table, roles)
    tags = _tag_columns(table, {*roles.values(), *references})
    for line, cells in table.rows():
        fields: dict[str, Any] = {}
        for role, name in roles.items():
            cell = cells[index[name]]
            # An empty output is data. Any other empty cell says nothing.
            if cell is not None and (role == "output" or as_text(cell).strip()):
                fields[role] = parsed(role, cell, table.file, line)
        for name in references:
            if text := parsed("text", cells[index[name]], table.file, line):
                fields.setdefault("reference", []).append(text)
        fields["tags"] = {
            tag: parsed("tag", cell, table.file, line).strip()
            for name, tag in tags.items()
            if not isinstance(cell := cells[index[name]], list | dict | None)
        }
        yield Row(table.file, line, fields)


def line_fields(role: str, text: str, file: Path, line: int) -> dict[str, Any]:
    """What a line of a line-aligned file says. `role` may be `tag:NAME`."""
    if role.startswith("tag:"):
        return {"tags": {role.removeprefix("tag:"): parsed("tag", text, str(file), line).strip()}}
    if role == "document" and "\t" in text.strip():
        # WMT's .docs files give the domain, a tab, and the document.
        domain, text = text.strip().split("\t")[:2]
        return {"tags": {"domain": domain}, role: parsed(role, text, str(file), line)}
    if role == "reference":
        return {role: [parsed("text", text, str(file), line)]} if text.strip() else {}
    if role != "output" and not text.strip():
        return {}
    return {role: parsed(role, text, str(file), line)}


def content_unit_rows(table: Table) -> Iterator[Row]:
    """Rows of a table that has one content unit in each."""
    usual = {"item": ("item", "event_id", "document"), "text": ("question_text", "part", "text")}
    columns = {}
    for role, names in usual.items():
        found = (column for name in names for column in columns_named(name, table.columns))
        candidates = list(islice(found, 3))
        if not candidates:
            raise needs_column(table, role)
        columns[role] = table.columns.index(candidates[0])
    weight = table.find("weight")
    for line, cells in table.rows():
        unit = {"text": cells[columns["text"]]}
        if weight:
            unit["weight"] = cells[table.columns.index(weight)]
        fields = {
            "item": parsed("item", cells[columns["item"]], table.file, line),
            "content_units": parsed("content_units", [unit], table.file, line),
        }
        yield Row(table.file, line, fields)
