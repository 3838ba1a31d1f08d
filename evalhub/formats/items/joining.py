"""Rows from several files, joined by the item's id."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from evalhub.core.i18n import _
from evalhub.core.items import ItemRecord
from evalhub.errors import InputError, Setting
from evalhub.formats.items.assembly import assemble
from evalhub.formats.items.exchanges import MESSAGE_FIELDS, Exchanges
from evalhub.formats.items.media import MediaFiles
from evalhub.formats.items.rows import Row
from evalhub.formats.items.spool import Spool

_IDS_LISTED = 10


def listed(names: list[str]) -> str:
    return ", ".join(names[:_IDS_LISTED]) + (", …" if len(names) > _IDS_LISTED else "")


@dataclass
class Join:
    """Takes rows in any order, and gives items in the order in which their outputs first came."""

    spool: Spool
    exchanges: Exchanges
    about: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    outputs: dict[str, dict[str, int]] = field(default_factory=lambda: defaultdict(dict))
    systems: dict[str, tuple[str, str]] = field(default_factory=dict)
    """Each system's name, as one string that all items share, and its file."""
    spellings: dict[str, str] = field(default_factory=dict)
    tasks: dict[str, str] = field(default_factory=dict)
    """For the key of each trial, the id of its task."""
    failures: Counter[str] = field(default_factory=Counter)
    """How many of each system's rows hold no output."""
    has_messages: bool = False
    has_dialogues: bool = False
    """Whether messages are judged turn by turn."""
    by_prompt: bool = False
    """Whether the keys are digests of prompts, which would mean nothing in a message."""

    def add_about(self, rows: Iterable[Row], *, repeatable: bool = False) -> None:
        lines: dict[str, int] = {}
        for row in rows:
            key = _key(row)
            if lines.setdefault(key, row.line) != row.line and not repeatable:
                message = _("The id %(id)s is also on line %(line)s. Give each item its own id.")
                raise row.error(message % {"id": key, "line": lines[key]})
            self.about[key].append(self.spool.put(tuple(row)))

    def add_outputs(self, rows: Iterable[Row]) -> None:
        for row in rows:
            if not row.fields.get("system"):
                raise row.error(_("This row names no system. Fill it in, or remove the row."))
            name = row.fields["system"]
            system = self.systems.setdefault(name, (name, row.file))[0]
            self.has_messages |= "messages" in row.fields
            self.has_dialogues |= "by_turn" in row.fields
            held = self.outputs[_key(row)]
            if system in held:
                self._refuse_duplicate(row, held[system])
            # Beside a text that is null, a file is what the item shows, and not the output.
            if row.fields.keys() & {"output", "messages"} or row.fields.get("media_only"):
                held[system] = self.spool.put(tuple(row))
            else:
                self.failures[system] += 1

    def _refuse_duplicate(self, row: Row, ticket: int) -> None:
        message = _(
            "%(system)s already has an output for the id %(id)s, on line %(line)s. "
            "Remove one of them, or say which column holds ids that are unique."
        )
        values = {"system": row.fields["system"], "id": _key(row), "line": self._row(ticket).line}
        settings = [Setting("column", "item")]
        raise InputError(message % values, file=row.file, line=row.line, settings=settings)

    def _row(self, ticket: int) -> Row:
        row = Row(*self.spool.get(ticket))
        if (name := row.fields.get("system")) in self.spellings:
            row.fields["system"] = self.spellings[name]
        return row

    def unite_spellings(self, warn: Callable[[str], None]) -> None:
        """In one table, `Oak` is `oak`, unless some item has an output of each."""
        firsts: dict[tuple[str, str], str] = {}
        for name, file in list(self.systems.values()):
            first = firsts.setdefault((unicodedata.normalize("NFKC", name).casefold(), file), name)
            if first == name or any(
                name in held and first in held for held in self.outputs.values()
            ):
                continue
            for held in self.outputs.values():
                if name in held:
                    held[first] = held.pop(name)
            self.spellings[name] = first
            del self.systems[name]
            warn(_("%(name)s is read as the system %(first)s.") % {"name": name, "first": first})

    def settle_missing(self, missing: str | None, warn: Callable[[str], None]) -> None:
        """List the outputs that some system lacks, and refuse, drop or keep their items."""
        is_apart = len(self.systems) > 1 and all(len(held) < 2 for held in self.outputs.values())
        # Each bot's own users had their own conversations.
        if self.has_dialogues or (self.has_messages and is_apart and not self.about):
            message = _("Rows of %(system)s without a reply are left out: %(count)s.")
            for system, count in self.failures.items():
                warn(message % {"system": system, "count": count})
            self.outputs = {key: held for key, held in self.outputs.items() if held}
            return
        gaps = {
            system: keys
            for system in self.systems
            if (keys := [key for key, held in self.outputs.items() if system not in held])
        }
        if not gaps:
            return
        lacks = _("%(system)s lacks %(count)s of %(total)s ids: %(ids)s.")
        if self.by_prompt:
            lacks = _("%(system)s lacks %(count)s of %(total)s prompts, such as “%(ids)s”.")
        told = [
            lacks
            % {"system": name, "count": len(keys), "total": len(self), "ids": self._named(keys)}
            for name, keys in gaps.items()
        ]
        file = self.systems[next(iter(gaps))][1]
        if missing is None:
            fix = _("Add the outputs, leave these items out, or judge the outputs that are there.")
            is_any_whole = any(len(held) == len(self.systems) for held in self.outputs.values())
            setting = Setting("missing", value="drop_item" if is_any_whole else "keep")
            if is_apart and not self.by_prompt:
                fix = _("No two systems share an id. If the ids only number the rows, use none.")
                setting = Setting("column", "item", "")
            raise InputError(" ".join([*told[:_IDS_LISTED], fix]), file=file, settings=[setting])
        dropping = missing == "drop_item"
        outcome = _("These items are left out.") if dropping else _("The others are judged.")
        for sentence in told:
            warn(f"{sentence} {outcome}")
        least = len(self.systems) if dropping else 1
        self.outputs = {key: held for key, held in self.outputs.items() if len(held) >= least}

    def _named(self, keys: list[str]) -> str:
        if not self.by_prompt:
            return listed(keys)
        rows = map(self._row, self.outputs[keys[0]].values())
        return next((f"{row.fields.get('source') or row.opening!s:.60}" for row in rows), "")

    def check_first_ids(self) -> None:
        """Refuse ids from 0 in one file and from 1 in another, which would pair neighbours."""
        last = len(self.outputs) - 1
        if "0" not in self.outputs or not all(str(n) in self.outputs for n in range(last + 1)):
            return
        first, final = self.outputs["0"], self.outputs[str(last)]
        early, late = first.keys() - final.keys(), final.keys() - first.keys()
        if last < 2 or not (early and late) or first.keys() & final.keys():
            return
        # Prompts would show it, if they are there to compare.
        rows = (self._row(ticket) for ticket in (*first.values(), *final.values()))
        if not all("source" in row.fields for row in rows):
            message = _(
                "The ids of %(early)s count from 0, and those of %(late)s from 1. Number them "
                "alike, or use no ids and match the rows by their order."
            )
            values = {"early": min(early), "late": min(late)}
            file, settings = self.systems[min(late)][1], [Setting("column", "item", "")]
            raise InputError(message % values, file=file, settings=settings)

    def task_of(self, key: str) -> str:
        return self.tasks.get(key, key)

    def __len__(self) -> int:
        return len(self.outputs) if self.systems else len(self.about)

    def items(self, media: MediaFiles | None) -> Iterator[ItemRecord]:
        for key in self.outputs if self.systems else self.about:
            about = [self._row(ticket) for ticket in self.about.get(self.task_of(key), ())]
            held = self.outputs.get(key, {})
            outputs = [self._row(held[system]) for system in self.systems if system in held]
            if self.has_dialogues:
                yield from self._turns(key, about, outputs, media)
                continue
            has_messages = any(row.fields.keys() & MESSAGE_FIELDS for row in about + outputs)
            has_messages &= bool(outputs)
            item = (self.exchanges.whole if has_messages else assemble)(key, about, outputs, media)
            item.document = item.document or self.tasks.get(key, "")
            yield item

    def _turns(
        self, key: str, about: list[Row], outputs: list[Row], media: MediaFiles | None
    ) -> Iterator[ItemRecord]:
        for row in outputs:
            if "messages" not in row.fields:
                raise row.error(_("Give every system dialogues, or every system outputs."))
            yield from self.exchanges.by_turn(key, about, row, media)


def _key(row: Row) -> str:
    if not row.fields.get("item"):
        raise row.error(_("This row has no id. Fill it in, or remove the row."))
    return row.fields["item"]
