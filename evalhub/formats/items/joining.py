"""Rows from several files, joined by the item's id."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from evalhub.errors import InputError
from evalhub.formats.items.assembly import assemble, dialogue_items
from evalhub.formats.items.media import MediaFiles
from evalhub.formats.items.rows import MEDIA_ROLES, Row
from evalhub.formats.items.spool import Spool
from evalhub.i18n import _
from evalhub.items import ItemRecord

_IDS_LISTED = 10


def listed(names: list[str]) -> str:
    return ", ".join(names[:_IDS_LISTED]) + (", …" if len(names) > _IDS_LISTED else "")


@dataclass
class Join:
    """Takes rows in any order, and gives items in the order in which their outputs first came."""

    spool: Spool
    about: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    outputs: dict[str, dict[str, int]] = field(default_factory=lambda: defaultdict(dict))
    systems: dict[str, tuple[str, str]] = field(default_factory=dict)
    """Each system's name, as one string that all items share, and its file."""
    has_dialogues: bool = False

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
            self.has_dialogues |= "messages" in row.fields
            held = self.outputs[_key(row)]
            if system in held:
                self._refuse_duplicate(row, held[system])
            # Beside a text that is null, a file is what the item shows, and not the output.
            if row.fields.keys() & {"output", "messages"} or row.fields.get("media_only"):
                held[system] = self.spool.put(tuple(row))

    def _refuse_duplicate(self, row: Row, ticket: int) -> None:
        message = _(
            "%(system)s already has an output for the id %(id)s, on line %(line)s. "
            "Remove one of them, or name the column of unique ids as columns: {item: NAME}."
        )
        line = self._row(ticket).line
        raise row.error(message % {"system": row.fields["system"], "id": _key(row), "line": line})

    def _row(self, ticket: int) -> Row:
        return Row(*self.spool.get(ticket))

    def settle_missing(self, missing: str | None, warn: Callable[[str], None]) -> None:
        """List the outputs that some system lacks, and refuse, drop or keep their items."""
        if self.has_dialogues:
            return
        gaps = {
            system: keys
            for system in self.systems
            if (keys := [key for key, held in self.outputs.items() if system not in held])
        }
        if not gaps:
            return
        lacks = _("%(system)s lacks %(count)s of %(total)s ids: %(ids)s.")
        told = [
            lacks % {"system": name, "count": len(keys), "total": len(self), "ids": listed(keys)}
            for name, keys in gaps.items()
        ]
        if missing is None:
            fix = _(
                "Add the outputs, or write missing: drop_item under data to leave these items "
                "out, or missing: keep to judge the outputs that are there."
            )
            file = self.systems[next(iter(gaps))][1]
            raise InputError(" ".join([*told[:_IDS_LISTED], fix]), file=file)
        dropping = missing == "drop_item"
        outcome = _("These items are left out.") if dropping else _("The others are judged.")
        for sentence in told:
            warn(f"{sentence} {outcome}")
        least = len(self.systems) if dropping else 1
        self.outputs = {key: held for key, held in self.outputs.items() if len(held) >= least}

    def __len__(self) -> int:
        return len(self.outputs) if self.systems else len(self.about)

    def items(self, media: MediaFiles) -> Iterator[ItemRecord]:
        for key in self.outputs if self.systems else self.about:
            about = [self._row(ticket) for ticket in self.about.get(key, ())]
            held = self.outputs.get(key, {})
            outputs = [self._row(held[system]) for system in self.systems if system in held]
            if not self.has_dialogues:
                yield assemble(key, about, outputs, media)
                continue
            for row in outputs:
                if "messages" not in row.fields:
                    raise row.error(_("Give every system dialogues, or every system outputs."))
                yield from dialogue_items(key, about, row, media)


def _key(row: Row) -> str:
    if not row.fields.get("item"):
        raise row.error(_("This row has no id. Fill it in, or remove the row."))
    return row.fields["item"]


def with_ids(rows: Iterable[Row], by_line: bool) -> Iterator[Row]:
    """Ids for a table without any: the row's number, or else a digest of what the item shows."""
    for number, row in enumerate(rows, 1):
        shown = [row.fields.get(role) for role in ("source", "context", "facts", *MEDIA_ROLES)]
        digest = hashlib.sha256(ascii(shown[:3] if any(shown[:3]) else shown).encode())
        row.fields["item"] = str(number) if by_line else digest.hexdigest()[:12]
        yield row
