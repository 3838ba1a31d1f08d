"""The files of one study, and how each of its tables is read. What is in doubt is asked."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path

from evalhub.core.i18n import _
from evalhub.errors import InputError, Setting
from evalhub.formats.items.known_files import reader_of
from evalhub.formats.items.log_systems import name_by_logs
from evalhub.formats.items.mapped_table import DataFile, MappedTable, RequiredRoles
from evalhub.formats.items.names import named
from evalhub.formats.items.prompt_doubts import doubt_named_prompt
from evalhub.formats.items.proposal import SHOWN_ROLES, Doubt, Names, Proposal, listed
from evalhub.formats.items.reader import Candidate
from evalhub.formats.items.row_doubts import (
    doubt_one_system,
    doubt_repeated_ids,
    doubt_row_order,
    likely_id,
    row_numbers,
)
from evalhub.formats.output_mapping import OutputMapping
from evalhub.formats.table import is_table, read_table
from evalhub.formats.text import TextFile


def holds_table(path: Path, given: Collection[str] = (), role: str = "output") -> bool:
    """Whether a file is a table: by its suffix, or by a first line that names a table's columns.

    `given` are names that the researcher has said some table has.
    """
    if is_table(path) or reader_of(Candidate(path, role)):
        return True
    first = next(TextFile(path).lines(), "").strip()
    if not (first.startswith('{"') or "\t" in first or ("," in first and " " not in first)):
        return False
    try:
        columns = read_table(path).columns
    except InputError:
        return False
    roles = ("output", "loose output", "reference", "item", "system", "source")
    found = [one for one in roles if named(one, columns)]
    if len(found) > 1 or set(given) & set(columns):
        return True
    # One JSON object a line, such as {"answer": 4}, may be the very output that was asked for.
    telling = ("output", "item", "source") if first.startswith("{") else ("output",)
    return len(columns) > 1 and any(one in telling for one in found)


def _has_ids_by_name(proposal: Proposal) -> bool:
    return proposal.has("item") and "item" not in proposal.given


class StudyFiles:
    """`shared` is for every table. A column that it names counts in those tables that have it."""

    def __init__(
        self, files: Sequence[DataFile], shared: OutputMapping, needs: RequiredRoles
    ) -> None:
        self.shared, self.needs = shared, needs
        given = [name for names in shared.columns.values() for name in names]
        is_one = [not file.role or (file.role == "output" and not file.system) for file in files]
        kinds = [
            known or holds_table(file.path, given, file.role)
            for file, known in zip(files, is_one, strict=True)
        ]
        self.lines = [file for file, is_table in zip(files, kinds, strict=True) if not is_table]
        for system, count in Counter(file.system for file in self.lines).items():
            if system and count > 1:
                message = _("Several files of lines would be the system %(name)s. Name only one.")
                raise InputError(message % {"name": system})
        key = next((file.path for file in files if file.role in ("reference", "")), None)
        self.tables = [MappedTable(file, shared, key) for file in files if file not in self.lines]
        self.outputs = [one for one in self.tables if one.file.role == "output" and needs.outputs]
        self._check_shared_columns()
        for table in self.tables:
            table.propose(self._shared_for(table), needs)
        name_by_logs(self.outputs)
        self._check_shown_columns()
        self._doubt_material()
        self._doubt_systems()
        for table in self.tables if needs.prompt else ():
            doubt_named_prompt(table, self.outputs if table in self.outputs else [table])
        self._doubt_order()
        self._doubt_ids()

    def settled(self) -> "StudyFiles":
        """Raises the first table's questions, with the settings that would answer them."""
        for table in self.tables:
            if questions := table.questions():
                table.ask(" ".join(questions), self._settings(table))
        return self

    @property
    def numbered(self) -> bool:
        """Whether some file's items are known only by the number of their line or row."""
        others = (one for one in self.tables if one not in self.outputs)
        return bool(self.lines) or any("item" not in one.columns for one in others)

    def _settings(self, table: MappedTable) -> list[Setting]:
        settings = [
            Setting("sheet", value=one.sheet) for one in table.sheets if table.asks_for_sheets
        ]
        for role, doubt in table.proposal.doubts.items():
            if doubt.likely is None:
                settings.append(Setting("column", role))
                continue
            # What was named for other tables must stay named.
            names = dict.fromkeys([*self.shared.columns.get(role, ()), *doubt.likely])
            settings += [Setting("column", role, name) for name in names or [""]]
        return settings

    def _check_shared_columns(self) -> None:
        for role, names in self.shared.columns.items():
            for name in names:
                if self.tables and not any(one.sample.find(name) for one in self.tables):
                    (self.outputs or self.tables)[0].refuse(role, name)

    def _check_shown_columns(self) -> None:
        tags = [file.role.removeprefix("tag:") for file in self.lines]
        for name in self.needs.columns:
            holders = [one for one in self.tables if name in one.shown]
            if not holders and name not in tags:
                message = _("No file has a column %(name)s to show. The columns are: %(columns)s.")
                columns = "; ".join(dict.fromkeys(one.sample.table.listed() for one in self.tables))
                raise InputError(message % {"name": name, "columns": columns or "–"})
            for table in holders:
                # A log has the model's name under a key of its own too.
                shown, systems = table.shown[name], table.columns.get("system", ())
                is_copy = table.known and table.sample.keys(shown) == table.sample.keys(*systems)
                if shown in systems or is_copy:
                    message = _("The column %(name)s names the systems, so raters may not see it.")
                    raise InputError(message % {"name": name}, file=table.file.name)

    def _shared_for(self, table: MappedTable) -> dict[str, Names]:
        """`text` may be the prompt in the file of prompts, and the output in the others."""
        shared = dict(self.shared.columns)
        if table not in self.outputs:
            return {role: names for role, names in shared.items() if role != "output"}
        others = [one for one in self.tables if one not in self.outputs]
        for role in ("source", "reference", "context"):
            held = (
                one.sample.find(name)
                for one in others
                for name in shared.get(role, ())
                if one.file.role in (role, "")
            )
            if any(held):
                del shared[role]
        return shared

    def _doubt_material(self) -> None:
        """A prompt or a reference that no file has is asked for, if a column may be it."""
        for role, is_needed, like in (
            ("source", self.needs.prompt, SHOWN_ROLES),
            ("reference", self.needs.reference, ("reference",)),
        ):
            is_there = any(file.role in like for file in self.lines) or any(
                one.proposal.has(*like) for one in self.tables
            )
            guessing = [one for one in self.tables if role in one.proposal.guesses]
            # A table of items is the likelier place.
            guessing = [one for one in guessing if one not in self.outputs] or guessing
            for table in guessing if is_needed and not is_there else ():
                table.proposal.doubt(table.proposal.guesses[role])
            for table in () if is_needed else self.tables:
                if role != "reference" and table.file.role != role:
                    table.proposal.doubts.pop(role, None)

    def _doubt_systems(self) -> None:
        for table in self.outputs:
            proposal = table.proposal
            if table.known and table.is_one_system and table.names_systems:
                message = _("This log holds several models. Give it as the only table.")
                raise InputError(message, file=table.file.name)
            if not table.is_one_system:
                if len(table.sheets) == 1:
                    doubt_one_system(proposal)
                if table.file.system:
                    table.settle_system(is_alone=len(self.outputs) == 1)
            elif (
                "system" not in proposal.given and "system" in table.columns and table.names_systems
            ):
                message = _(
                    "This file is given as one system's, but %(column)s names several. Give it as "
                    "the only table, or say that this is no column of systems."
                )
                proposal.doubt(
                    Doubt("system", message % {"column": listed(table.columns["system"])}, ())
                )
            doubt_repeated_ids(proposal)
        self._doubt_equal_outputs()

    def _doubt_equal_outputs(self) -> None:
        """Systems differ somewhere. A column in which they never do is the right answer."""
        samples = [
            one.sample[one.columns["output"][0]].texts
            for one in self.outputs
            if len(one.columns.get("output", ())) == 1
            and "output" not in one.proposal.given
            and not named("output", list(one.columns["output"]))
        ]
        if len(samples) > 1 and all(sorted(one) == sorted(samples[0]) for one in samples):
            table = self.outputs[0]
            message = _("The column %(column)s is the same in every file, so it may be no output.")
            text = message % {"column": listed(table.columns.get("output", ()))}
            table.proposal.doubts.setdefault("output", Doubt("output", text))

    def _doubt_order(self) -> None:
        """Rows are matched by their order only while nothing shows that they were moved."""
        if not self.numbered or len(self.lines) + len(self.tables) < 2:
            return
        without = [one for one in self.tables if "item" not in one.proposal.columns]
        # Lines may follow a table's ids or its rows, and only the researcher knows which.
        by_name = [one for one in self.tables if self.lines and _has_ids_by_name(one.proposal)]
        moved = {one: found for one in without + by_name if (found := row_numbers(one.proposal))}
        orders = {tuple(numbers) for _name, numbers in moved.values()}
        if not self.lines and len(moved) == len(self.tables) and len(orders) == 1:
            return
        for table, (name, numbers) in moved.items():
            doubt_row_order(table.proposal, name, numbers)

    def _doubt_ids(self) -> None:
        without = [one for one in self.outputs if "item" not in one.columns]
        without = [one for one in without if "messages" not in one.columns]
        have_prompts = all(one.proposal.has(*SHOWN_ROLES) for one in self.outputs)
        others_have_ids = any("item" in one.columns for one in self.tables)
        is_one_system = len(self.outputs) == 1 and not self.outputs[0].names_systems
        for table in without:
            if "item" in table.proposal.columns or self.numbered:
                continue
            if others_have_ids:
                message = _("No column is named as the items' ids, which the other files have.")
                all_by_prompt = have_prompts and len(self.outputs) == len(self.tables)
                likely = likely_id(table.proposal) or (() if all_by_prompt else None)
                table.proposal.doubt(Doubt("item", message, likely))
            elif self.needs.pairing and not (have_prompts or is_one_system):
                message = _(
                    "No column is named as the items' ids or prompts. Without either, the "
                    "systems' rows are matched by their order."
                )
                if len(self.outputs) > 1 or "system" in table.columns:
                    table.proposal.doubt(Doubt("item", message, likely_id(table.proposal) or ()))
        if self.needs.pairing and not without:
            self._doubt_row_numbers()

    def _doubt_row_numbers(self) -> None:
        """Ids that no two systems share, beside prompts that they do share, only count the rows."""
        by_id, by_prompt = defaultdict(set), defaultdict(set)
        for table in self.outputs:
            columns, keys = table.columns, table.sample.keys
            if "item" in table.proposal.given or not columns.keys() >= {"item", "source"}:
                return
            rows = (keys(*columns.get(role, ())) for role in ("system", "item", "source"))
            for system, key, prompt in zip(*rows, strict=True):
                by_id[key].add((table.file.system, system))
                by_prompt[prompt].add((table.file.system, system))
        by_prompt.pop(("",), None)
        if all(len(one) == 1 for one in by_id.values()) and any(
            len(one) > 1 for one in by_prompt.values()
        ):
            for table in self.outputs:
                message = _(
                    "The column %(column)s only numbers the rows: no two systems share an id, but "
                    "they do share prompts."
                )
                text = message % {"column": listed(table.columns["item"])}
                table.proposal.doubt(Doubt("item", text, table.columns["source"]))
