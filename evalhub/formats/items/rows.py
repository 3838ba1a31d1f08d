"""One file's rows, each with the roles that its cells play."""

import hashlib
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any, NamedTuple

from evalhub.core.i18n import _
from evalhub.errors import InputError
from evalhub.formats import limits, material
from evalhub.formats.cells import as_name, as_number, as_text, is_no_value
from evalhub.formats.items.columns import Getter, getter
from evalhub.formats.items.messages import ends_in_null, read_messages
from evalhub.formats.items.names import named, rank_of
from evalhub.formats.output_mapping import MEDIA_ROLES
from evalhub.formats.table import Table

_SHORT_ROLES = ("item", "system", "document", "pair", "trial")
_NAME_ROLES = (*_SHORT_ROLES, *MEDIA_ROLES)
_MESSAGE_ROLES = ("messages", "request")
_JOINERS = {"item": "/", "system": "/", "source": "\n\n"}


class Row(NamedTuple):
    """What one line says. `fields` maps roles to values, and `tags` to a mapping of the rest."""

    file: str
    line: int
    fields: dict[str, Any]

    @property
    def opening(self) -> str:
        """What the user said first, if it holds messages."""
        messages = [*self.fields.get("request", ()), *self.fields.get("messages", ())]
        return next((one["text"] for one in messages if one["role"] == "user"), "")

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
    return (
        material.messages(cell) if material.is_dialogue(cell) else as_text(material.unwrapped(cell))
    )


def _output(cell: Any) -> str:
    cell = material.unwrapped(cell[0] if isinstance(cell, list) and len(cell) == 1 else cell)
    if isinstance(cell, list | dict):
        raise ValueError(_("An output must be one text, and this is a list or a record."))
    return as_text(cell)


_PARSERS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(_NAME_ROLES, lambda cell: as_name(as_text(cell))),
    **dict.fromkeys(MEDIA_ROLES, _media),
    "output": _output,
    "source": _source,
    "reference": material.references,
    "context": material.context,
    **dict.fromkeys(_MESSAGE_ROLES, read_messages),
    "turns": material.messages,
    "ends_in_null": ends_in_null,
    "user_turns": material.references,
    "scores": dict,
    "rubric": material.rubric,
    "passages": material.passages,
    "claims": material.claims,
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
    limit = limits.NAME_CHARACTERS if role in _SHORT_ROLES else limits.TEXT_CHARACTERS
    if role in _MESSAGE_ROLES:
        if any(len(message["text"]) > limit for message in value):
            raise limits.too_long(limit, file, line)
        limit = limits.CONVERSATION_CHARACTERS
    if len(value if isinstance(value, str) else str(value)) > limit:
        raise limits.too_long(limit, file, line)
    return value


def digest_of(value: Any) -> str:
    """A short id for what an item shows."""
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:12]


def _tag_columns(table: Table, used: set[str]) -> dict[str, int]:
    """Each other column by its tag's name, which may not be that of a judgment's column."""
    inside = tuple(f"{name}." for name in used)
    return {
        name if rank_of(name, "domain") is None else "domain": index
        for index, name in enumerate(table.columns)
        if name not in used and name not in table.unnamed and not name.startswith(inside)
    }


def _getters(table: Table, names: tuple[str, ...]) -> list[Getter]:
    return [getter(table, name) or (lambda _cells: None) for name in names]


def _joined(getters: list[Getter], joiner: str) -> Getter:
    def get(cells: list[Any]) -> str:
        parts = (as_text(material.unwrapped(one(cells))).strip() for one in getters)
        return joiner.join(filter(None, parts))

    return getters[0] if len(getters) == 1 else get


def _short_id(get: Getter) -> Getter:
    def short(cells: list[Any]) -> str:
        text = as_text(get(cells)).strip()
        return text if len(text) <= limits.NAME_CHARACTERS else digest_of(text)

    return short


def _outputs(table: Table, columns: Mapping[str, tuple[str, ...]]) -> list[dict[str, Getter]]:
    """How to take each of a row's outputs, with its system."""
    names, systems = columns.get("output", ()), _getters(table, columns.get("system", ()))
    texts = _getters(table, names)
    if len(names) < 2:
        own = {"output": texts, "system": systems}
        return [{role: _joined(found, "/") for role, found in own.items() if found}]
    if len(systems) != len(names):
        systems = [_system_of(name, systems) for name in names]
    return [{"output": text, "system": system} for text, system in zip(texts, systems, strict=True)]


def _system_of(column: str, within: list[Getter]) -> Getter:
    return _joined([*within, lambda _cells: column], "/")


def table_rows(
    table: Table,
    columns: Mapping[str, tuple[str, ...]],
    file: str,
    shown: Mapping[str, str] | None = None,
) -> Iterator[Row]:
    """The one step that applies a mapping. A column for each system gives a row for each.

    `shown` are the further columns that raters see, by the names that they see.
    """
    extra = {label: _getters(table, (name,))[0] for label, name in (shown or {}).items()}
    getters = {
        role: _joined(_getters(table, names), _JOINERS.get(role, ""))
        for role, names in columns.items()
        if role not in ("output", "system", "reference")
    }
    if set(columns.get("item", ())) & {*columns.get("source", ()), *columns.get("context", ())}:
        getters["item"] = _short_id(getters["item"])
    outputs = _outputs(table, columns)
    references = _getters(table, columns.get("reference", ()))
    tags = _tag_columns(table, {name for names in columns.values() for name in names})
    for line, cells in table.rows():
        fields = _fields(getters, cells, file, line)
        for get in references:
            if as_text(cell := get(cells)).strip():
                fields.setdefault("reference", []).extend(parsed("reference", cell, file, line))
        fields["tags"] = {
            tag: parsed("tag", cell, file, line).strip()
            for tag, index in tags.items()
            if not isinstance(cell := cells[index], list | dict | None)
        }
        if extra:
            texts = {label: _readable(get(cells)) for label, get in extra.items()}
            fields["columns"] = {k: parsed("text", text, file, line) for k, text in texts.items()}
        for own in outputs:
            yield Row(file, line, fields | _fields(own, cells, file, line))


def _readable(cell: Any) -> str:
    if isinstance(cell, list):
        return "\n".join(map(as_text, cell))
    if isinstance(cell, dict):
        return "\n".join(f"{name}: {as_text(value)}" for name, value in cell.items())
    return as_text(cell)


def _fields(
    getters: Mapping[str, Getter], cells: list[Any], file: str, line: int
) -> dict[str, Any]:
    # An empty output is data. Any other empty cell says nothing.
    return {
        role: parsed(role, cell, file, line)
        for role, get in getters.items()
        if (cell := get(cells)) is not None and (role == "output" or as_text(cell).strip())
    }


def line_fields(
    role: str, text: str, file: str, line: int, show: Collection[str] = ()
) -> dict[str, Any]:
    """What a line of a line-aligned file says. `role` may be `tag:NAME`."""
    if role.startswith("tag:"):
        name = role.removeprefix("tag:")
        tag = {name: parsed("tag", text, file, line).strip()}
        return {"tags": tag, "columns": tag} if name in show else {"tags": tag}
    if role == "document" and "\t" in text.strip():
        # WMT's .docs files give the domain, a tab, and the document.
        domain, text = text.strip().split("\t")[:2]
        return {"tags": {"domain": domain}, role: parsed(role, text, file, line)}
    if role == "reference":
        return {role: [parsed("text", text, file, line)]} if text.strip() else {}
    if role != "output" and not text.strip():
        return {}
    return {role: parsed(role, text, file, line)}


def content_unit_rows(table: Table) -> Iterator[Row]:
    """Rows of a table that has one content unit in each."""
    usual = {
        "item": ("item", "unit item", "document"),
        "text": ("unit text", "output", "loose output"),
    }
    columns = {}
    for role, kinds in usual.items():
        found = [column for kind in kinds for column in named(kind, table.columns)]
        if not found:
            message = _(
                "Content units need the columns item and text. The columns are: %(columns)s."
            )
            raise InputError(message % {"columns": table.listed()}, file=table.file)
        columns[role] = table.columns.index(found[0])
    weight = next(iter(named("weight", table.columns)), None)
    for line, cells in table.rows():
        unit = {"text": cells[columns["text"]]}
        if weight:
            unit["weight"] = cells[table.columns.index(weight)]
        fields = {
            "item": parsed("item", cells[columns["item"]], table.file, line),
            "content_units": parsed("content_units", [unit], table.file, line),
        }
        yield Row(table.file, line, fields)
