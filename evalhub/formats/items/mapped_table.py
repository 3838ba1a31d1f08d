"""One of a study's files, and the mapping by which its table is read."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from evalhub.core.conversations import HIDDEN_PARTS
from evalhub.core.i18n import _
from evalhub.errors import InputError, Setting
from evalhub.formats.cells import as_text
from evalhub.formats.items.columns import Sample, getter
from evalhub.formats.items.known_files import read_known
from evalhub.formats.items.names import named
from evalhub.formats.items.proposal import Names, Proposal, listed, propose
from evalhub.formats.items.reader import Candidate
from evalhub.formats.output_mapping import CHECKED_ROLES, ITEM_ROLES, SEVERAL_COLUMNS, OutputMapping
from evalhub.formats.table import read_tables

_ROWS_SHOWN = 3
_COLUMNS_SHOWN = 12
_CELL_CHARACTERS = 24


@dataclass(frozen=True)
class DataFile:
    name: str
    """As the researcher wrote it."""
    path: Path
    role: str
    """`output`, another role of a column, `tag:NAME`, or empty for a table of items."""
    system: str = ""
    """Empty where the table names its systems itself."""
    mapping: OutputMapping = field(default_factory=OutputMapping)
    """What is given for this file alone."""
    may_name_systems: bool = False
    """Whether `system` gives way to a table that holds several."""
    is_named_by_path: bool = False
    """Whether `system` gives way to the model that a log names."""


@dataclass(frozen=True)
class RequiredRoles:
    """What a study or its metrics will use. A doubt about anything else is no reason to stop."""

    outputs: bool = True
    prompt: bool = True
    reference: bool = False
    pairing: bool = True
    """Whether it matters which outputs of two systems answer the same item."""
    by_turn: bool = True
    """Whether each of the assistant's turns in a dialogue is an item."""
    show: tuple[str, ...] = ()
    checked: tuple[str, ...] = CHECKED_ROLES

    @property
    def columns(self) -> list[str]:
        """Those that raters see beside the source and the reference."""
        return [name for name in self.show if name not in ("source", "reference", *HIDDEN_PARTS)]


class UnclearTable(InputError):
    """A question about a table, which shows the first rows."""

    first_rows = ""

    def __str__(self) -> str:
        return f"{super().__str__()}\n\n{self.first_rows}\n"


class MappedTable:
    """A file's table, or its sheets, with a mapping that is certain once no doubt is left."""

    def __init__(self, file: DataFile, shared: OutputMapping, key: Path | None = None) -> None:
        self.file = file
        given = file.mapping.over(shared)
        self.rows = given.rows
        self.known = None
        if given.rows or given.sheets:
            self.sheets = read_tables(file.path, rows=given.rows, sheets=given.sheets)
        else:
            chosen = "" if file.may_name_systems else file.system
            candidate = Candidate(file.path, file.role, bool(file.system), key, chosen)
            self.known = read_known(candidate, given.columns.get(file.role, ()))
            self.sheets = [self.known.table] if self.known else candidate.tables
        self.sample = Sample(self.sheets[0])
        if not (given.rows or self.known) and (rows := _path_to_records(self.sample)):
            self.rows, self.sheets = rows, read_tables(file.path, rows=rows)
            self.sample = Sample(self.sheets[0])
        self.asks_for_sheets = len(self.sheets) > 1 and not given.sheets
        self.proposal: Proposal
        self.shown: dict[str, str] = {}
        """The columns that `show` names, by its spelling of them."""

    def propose(self, shared: dict[str, Names], needs: RequiredRoles) -> None:
        file, sample = self.file, self.sample
        given = {
            role: found
            for role, names in shared.items()
            if (found := tuple(filter(None, map(sample.find, names)))) or not names
        }
        for role, names in file.mapping.columns.items():
            given[role] = tuple(sample.find(name) or self.refuse(role, name) for name in names)
        if len(given.get("system", ())) > 1 and "output" not in given:
            given["output"] = given.pop("system")
        for role, names in given.items():
            if len(names) > 1 and (
                role not in SEVERAL_COLUMNS or (role == "output" and self.is_one_system)
            ):
                message = _("Only one of the columns %(columns)s can have this role here.")
                self.ask(message % {"columns": listed(names)}, [Setting("own_column", role)])
        if self.rows.endswith("*") and not named("item", sample.table.columns):
            given.setdefault("item", ("key",))
        holds = file.role if needs.outputs or file.role != "output" else ""
        given = self._with_the_tools(given, holds)
        self.shown = {name: own for name in needs.columns if (own := sample.find(name))}
        unused = [role for role in CHECKED_ROLES if role not in needs.checked]
        holds = holds if holds in ITEM_ROLES else ""
        self.proposal = propose(sample, given, holds, self.shown.values(), unused)

    def _with_the_tools(self, given: dict[str, Names], holds: str) -> dict[str, Names]:
        if not self.known:
            return given
        if holds == "output" and not (self.known.reader.holds_outputs or given.get("output")):
            message = _("This file holds what the models were asked. Give it as the source.")
            raise InputError(message, file=self.file.name)
        own = dict(self.known.columns)
        if given.get("output") or given.get("messages"):
            own |= {"output": (), "messages": ()}
        if given.get("source") not in (None, own["source"], ()):
            own["request"] = ()
        return own | given

    @property
    def has_dialogues(self) -> bool:
        """Whether its outputs are messages that can be judged turn by turn."""
        return "messages" in self.columns and (not self.known or self.known.reader.has_dialogues)

    @property
    def columns(self) -> dict[str, Names]:
        return {role: names for role, names in self.proposal.columns.items() if names}

    @property
    def mapping(self) -> OutputMapping:
        sheets = tuple(one.sheet for one in self.sheets if one.other_sheets)
        columns = {role: self.columns[role] for role in ITEM_ROLES if role in self.columns}
        return OutputMapping(rows=self.rows, sheets=sheets, columns=columns)

    @property
    def is_one_system(self) -> bool:
        return bool(self.file.system) and not self.file.may_name_systems

    def settle_system(self, is_alone: bool) -> None:
        """A file's name is its system's, unless its table names several or is the only one."""
        names = self.columns.get("system", ())
        getters = [get for name in names if (get := getter(self.sample.table, name))]
        systems = ([get(cells) for get in getters] for _line, cells in self.sample.table.rows())
        first = next(systems, None)
        if self.names_systems or (names and (is_alone or any(one != first for one in systems))):
            self.file = replace(self.file, system="")

    @property
    def names_systems(self) -> bool:
        """Whether it holds several systems' outputs, as far as its first rows show."""
        systems = set(self.sample.keys(*self.columns.get("system", ())))
        return max(len(systems), len(self.columns.get("output", ())), len(self.sheets)) > 1

    def questions(self) -> list[str]:
        found = [doubt.text for doubt in self.proposal.doubts.values()]
        if self.asks_for_sheets:
            message = _(
                "The sheets %(sheets)s have the same columns. Say which to read; where no column "
                "names the systems, each sheet is one."
            )
            found.insert(0, message % {"sheets": listed(one.sheet for one in self.sheets)})
        return found

    def sentence(self) -> str:
        if self.known and all(names in ((), (role,)) for role, names in self.columns.items()):
            read = _("%(file)s: read as a file of %(tool)s")
            return read % {"file": self.file.name, "tool": self.known.reader.name}
        labels = {
            "output": _("output"),
            "messages": _("dialogue"),
            "source": _("prompt"),
            "context": _("context"),
            "reference": _("reference"),
            "rubric": _("rubric"),
            "passages": _("passages"),
            "claims": _("claims"),
            "item": _("id"),
            "trial": _("trial"),
            "system": _("system"),
        }
        always = ("output", "source", "reference") if self.file.role == "output" else ()
        parts = [
            f"{label} = {' + '.join(self.columns.get(role, ['–']))}"
            for role, label in labels.items()
            if role in always
            or (role in self.columns and not (role == "system" and self.file.system))
        ]
        return f"{self.file.name}: {', '.join(parts)}"

    def refuse(self, role: str, name: str) -> str:
        message = _("There is no column %(name)s. The columns are: %(columns)s.")
        values = {"name": name, "columns": self.sample.table.listed()}
        self.ask(message % values, [Setting("column", role)])
        return name

    def ask(self, message: str, settings: Sequence[Setting]) -> None:
        question = UnclearTable(message, file=self.file.name, settings=settings)
        question.first_rows = _first_rows(self.sample)
        raise question


def _path_to_records(sample: Sample) -> str:
    """Where one JSON document keeps its rows, if it is not itself a row."""
    table = sample.table
    if not table.has_keys or len(sample.rows) != 1:
        return ""
    cells = dict(zip(table.columns, sample.rows[0], strict=True))
    top = {
        name: cell
        for name, cell in cells.items()
        if name.split(".")[0] not in cells.keys() - {name}
    }
    texts = [
        name for name, cell in top.items() if isinstance(cell, str) or sample[name].holds_dialogues
    ]
    if any(named(role, texts) for role in ("output", "loose output", "source", "messages", "item")):
        return ""
    lists = [
        name
        for name, cell in top.items()
        if isinstance(cell, list) and cell and isinstance(cell[0], dict)
    ]
    if len(lists) == 1:
        return lists[0]
    kinds = set(map(type, top.values()))
    return "*" if len(top) > 1 and (kinds == {dict} or (kinds == {str} and len(top) > 9)) else ""


def _first_rows(sample: Sample) -> str:
    def short(cell: object) -> str:
        text = " ".join(as_text(cell)[:200].split())
        return text if len(text) <= _CELL_CHARACTERS else text[: _CELL_CHARACTERS - 1] + "…"

    names = sample.table.columns
    columns = [
        [name[:40], *map(short, sample[name].cells[:_ROWS_SHOWN])]
        for name in names[:_COLUMNS_SHOWN]
    ]
    padded = [[cell.ljust(max(map(len, column))) for cell in column] for column in columns]
    lines = ["  " + "  ".join(row).rstrip() for row in zip(*padded, strict=True)]
    if more := names[_COLUMNS_SHOWN:]:
        lines.append("  " + _("Further columns: %(columns)s") % {"columns": ", ".join(more[:40])})
    return "\n".join(lines)
