"""From the rows of a study's files to its items."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path

from evalhub.core.i18n import _
from evalhub.core.items import ItemRecord
from evalhub.core.phrases import translated
from evalhub.errors import InputError, Setting
from evalhub.formats.aligned import AlignedFiles
from evalhub.formats.items.assembly import assemble
from evalhub.formats.items.exchanges import Exchanges
from evalhub.formats.items.files import StudyFiles
from evalhub.formats.items.joining import Join, listed
from evalhub.formats.items.mapped_table import MappedTable
from evalhub.formats.items.media import MediaFiles
from evalhub.formats.items.paragraphs import ParagraphCounts
from evalhub.formats.items.rows import Row, digest_of, line_fields, table_rows
from evalhub.formats.items.spool import Spool
from evalhub.formats.names import plain_name
from evalhub.formats.output_mapping import MEDIA_ROLES


class ItemCollector:
    """Where a file has no ids, its lines or rows are numbered as the other files' ids count."""

    def __init__(
        self, files: StudyFiles, spool: Spool, warn: Callable[[str], None], pair: str = ""
    ) -> None:
        self.files, self.warn, self.pair = files, warn, pair
        self.join = Join(spool, Exchanges(files.needs.show, files.needs.prompt))
        self.has_trials = any(map(_has_trials, files.outputs))
        self.total = 0
        self.has_documents = any("document" in one.columns for one in files.tables)
        self._first = 1
        self._lengths: dict[str, int] = {}
        """How many items each numbered file has."""

    def aligned(self, media: MediaFiles | None) -> Iterator[ItemRecord]:
        """Files of lines alone need no join."""
        shared = sum(file.role != "output" for file in self.files.lines)
        lines = self._line_rows()
        return (assemble(str(rows[0].line), rows[:shared], rows[shared:], media) for rows in lines)

    def joined(
        self, media: MediaFiles | None, missing: str | None, content_units: Iterable[Row] = ()
    ) -> Iterator[ItemRecord]:
        """`missing` is what to do with an item that some system lacks; None refuses it."""
        files, join = self.files, self.join
        join.exchanges.cuts_turns = missing == "keep"
        if files.numbered and any(map(self._has_id_zero, files.tables)):
            self._first = 0
        for rows in self._line_rows() if files.lines else ():
            join.add_outputs(row for row in rows if row.fields["system"])
            for row in rows:
                if not row.fields["system"]:
                    join.add_about([row])
        paragraphs = ParagraphCounts(missing, self.warn)
        for table in files.tables:
            self._add(table, paragraphs)
        join.add_about(content_units, repeatable=True)
        join.unite_spellings(self.warn)
        self._check_ids(may_lack=bool(missing and files.needs.pairing))
        join.settle_missing(missing, self.warn)
        self.total = len(join)
        self.has_documents |= join.has_dialogues or self.has_trials
        return self._items(media)

    def _items(self, media: MediaFiles | None) -> Iterator[ItemRecord]:
        yield from self.join.items(media)
        for note in self.join.exchanges.notes(self.join.has_dialogues):
            self.warn(note)

    def _by_turn(self, table: MappedTable) -> bool:
        return self.files.needs.by_turn and table.has_dialogues

    def _line_rows(self) -> Iterator[list[Row]]:
        files = self.files.lines
        aligned = AlignedFiles([file.path for file in files], self.warn)
        self.total = self._lengths[files[0].name] = aligned.length
        return (
            [
                Row(
                    file.name,
                    line,
                    {
                        "item": str(line - 1 + self._first),
                        "system": file.system,
                        **line_fields(file.role, text, file.name, line, self.files.needs.show),
                    },
                )
                for file, text in zip(files, texts, strict=True)
            ]
            for line, texts in enumerate(aligned, 1)
        )

    def _has_id_zero(self, table: MappedTable) -> bool:
        if "item" not in table.columns:
            return False
        ids = {"item": table.columns["item"]}
        rows = chain.from_iterable(table_rows(one, ids, table.file.name) for one in table.sheets)
        return any(row.fields.get("item") == "0" for row in rows)

    def _add(self, table: MappedTable, paragraphs: ParagraphCounts) -> None:
        is_outputs = table in self.files.outputs
        rows = self._of_this_pair(self._output_rows(table) if is_outputs else self._rows(table))
        rows = paragraphs.aligned(rows)
        if "item" not in table.columns:
            by_prompt = is_outputs and self._is_matched_by_prompt(table)
            self.join.by_prompt |= by_prompt
            rows = self._with_digests(rows) if by_prompt else self._numbered(rows, is_outputs)
        if is_outputs:
            self.join.add_outputs(self._as_trials(rows))
        else:
            self.join.add_about(rows, repeatable=table.file.role in ("reference", "output"))
        for note in chain.from_iterable(sheet.notes for sheet in table.sheets):
            self.warn(translated(note))

    def _as_trials(self, rows: Iterable[Row]) -> Iterator[Row]:
        """Each trial is an item, and its task their document, by which a report clusters them."""
        for row in rows:
            fields = row.fields
            task, trial = fields.get("item"), fields.get("trial")
            if task and trial and self.has_trials:
                fields["item"] = f"{task}/{trial}"
                fields["tags"] = fields["tags"] | {"trial": trial}
                self.join.tasks[fields["item"]] = task
            yield row

    def _rows(self, table: MappedTable) -> Iterator[Row]:
        columns = {role: names for role, names in table.columns.items() if role != "output"}
        for sheet in table.sheets:
            yield from table_rows(sheet, columns, table.file.name, table.shown)

    def _output_rows(self, table: MappedTable) -> Iterator[Row]:
        columns, system = table.columns, table.file.system
        has_text = bool(columns.keys() & {"output", "messages"})
        is_unnamed = not (system or "system" in columns or len(columns.get("output", ())) > 1)
        if is_unnamed and len(table.sheets) == 1:
            # `gpt-3.5.en.csv` is the system gpt-3.5.
            system = re.split(r"\.(?!\d)", Path(table.file.name).name)[0] or table.file.name
            message = _("%(file)s has no column of systems, so all outputs count as %(system)s.")
            self.warn(message % {"file": table.file.name, "system": system})
        by_turn = self._by_turn(table)
        if by_turn and not table.known:
            columns = columns | {"turns": columns["messages"]}
        elif "messages" in columns:
            columns = columns | {"ends_in_null": columns["messages"]}
        row = None
        for sheet in table.sheets:
            for row in table_rows(sheet, columns, table.file.name, table.shown):
                fields = row.fields
                if "ends_in_null" in fields and _is_unanswered(row):
                    # No output, but its prompt may be what tells its item.
                    fields.setdefault("request", fields.pop("messages"))
                if by_turn and "messages" in fields:
                    fields["by_turn"] = True
                fields["system"] = system or (sheet.sheet if is_unnamed else fields.get("system"))
                fields["media_only"] = not has_text and bool(fields.keys() & set(MEDIA_ROLES))
                yield row
        if row is None:
            raise InputError(_("The table has no rows to judge."), file=table.file.name)

    def _is_matched_by_prompt(self, table: MappedTable) -> bool:
        columns = table.columns
        if self.files.numbered or self._by_turn(table) or len(columns.get("output", ())) > 1:
            return False
        is_alone = len(self.files.outputs) == 1 and len(table.sheets) == 1
        if is_alone and not (table.file.system or "system" in columns or self.has_trials):
            return False
        shown = ("source", "context", "facts", "image", "messages")
        return all(one.proposal.has(*shown) for one in self.files.outputs)

    def _with_digests(self, rows: Iterable[Row]) -> Iterator[Row]:
        """Ids from what the item shows. A prompt that a test set holds twice is two items."""
        seen: Counter[tuple[str, str | None, str]] = Counter()
        for row in rows:
            shown = [row.fields.get(role) for role in ("source", "context", "facts", *MEDIA_ROLES)]
            shown[0] = shown[0] or row.opening or None
            key = digest_of(shown[:3] if any(shown[:3]) else shown)
            place = row.fields["system"], row.fields.get("trial"), key
            count = seen[place] = seen[place] + 1
            row.fields["item"] = key if count == 1 else f"{key}-{count}"
            yield row
        if repeats := seen.total() - len(seen):
            message = _("%(file)s: %(count)s rows repeat a prompt, and are items of their own.")
            self.warn(message % {"file": row.file, "count": repeats})

    def _numbered(self, rows: Iterable[Row], by_system: bool) -> Iterator[Row]:
        counts: Counter[str] = Counter()
        for row in rows:
            is_own = by_system and ("by_turn" not in row.fields or self.files.numbered)
            system = row.fields["system"] if is_own else ""
            row.fields["item"] = str(counts[system] + self._first)
            counts[system] += 1
            yield row
        for system, count in counts.items():
            if "by_turn" not in row.fields or self.files.numbered:
                self._lengths[row.file if len(counts) == 1 else f"{row.file} ({system})"] = count

    def _check_ids(self, may_lack: bool) -> None:
        join, lengths = self.join, list(self._lengths.items())
        for name, count in lengths[1:]:
            if count != lengths[0][1]:
                message = _(
                    "This has %(count)s rows, but %(other)s has %(expected)s. Without ids they "
                    "are matched by their order, so each needs one for every item."
                )
                values = {"count": count, "other": lengths[0][0], "expected": lengths[0][1]}
                raise InputError(message % values, file=name)
        if not self.files.numbered and self.files.needs.pairing:
            join.check_first_ids()
        if not (join.about and join.systems):
            return
        if bare := [key for key in join.outputs if join.task_of(key) not in join.about]:
            message = _("These ids have outputs, but are not in the other files: %(ids)s.")
            if not self.files.numbered:
                fix = _("Use the same ids everywhere.")
                raise InputError(f"{message % {'ids': listed(bare)}} {fix}")
            fix = _(
                "In %(file)s an item's id is the number of its line. Use those numbers, or use no "
                "ids and match the rows by their order."
            )
            raise InputError(
                f"{message % {'ids': listed(bare)}} {fix % {'file': lengths[0][0]}}",
                settings=[Setting("column", "item", "")],
            )
        # One line too many, such as a heading, would shift all that follow.
        if self.files.numbered and not may_lack and len(join.about) > len(join.outputs):
            message = _(
                "This file has %(lines)s lines, but there are outputs for %(count)s items. "
                "Check that its lines are the items' own, with no heading."
            )
            raise InputError(
                message % {"lines": lengths[0][1], "count": len(join.outputs)},
                file=lengths[0][0],
                settings=[Setting("missing", value="drop_item")]
                if self.files.needs.pairing
                else [],
            )

    def _of_this_pair(self, rows: Iterable[Row]) -> Iterator[Row]:
        """A table may hold several language pairs, which are never judged as one campaign."""
        seen: dict[str, None] = {}
        rows = iter(rows)
        for row in rows:
            if pair := row.fields.get("pair", ""):
                seen[pair] = None
            if len(seen) > 1 and not self.pair:
                seen |= {one.fields["pair"]: None for one in rows if one.fields.get("pair")}
                message = _(
                    "The table holds several language pairs, which must be kept apart: %(pairs)s."
                )
                settings = [Setting("pair", value=one) for one in seen]
                text = message % {"pairs": listed(list(seen))}
                raise InputError(text, file=row.file, line=row.line, settings=settings)
            if not (pair and self.pair) or plain_name(pair) == plain_name(self.pair):
                yield row
        if self.pair and seen and plain_name(self.pair) not in map(plain_name, seen):
            message = _("%(file)s has nothing for %(pair)s. Its language pairs are: %(pairs)s.")
            self.warn(message % {"file": row.file, "pair": self.pair, "pairs": listed(list(seen))})


def _is_unanswered(row: Row) -> bool:
    roles = (message["role"] for message in row.fields["messages"])
    return row.fields["ends_in_null"] or "assistant" not in roles


def _has_trials(table: MappedTable) -> bool:
    if "trial" not in table.columns:
        return False
    trials = {"trial": table.columns["trial"]}
    rows = chain.from_iterable(table_rows(one, trials, table.file.name) for one in table.sheets)
    return len({row.fields.get("trial") for row in rows}) > 1
