"""From a campaign's `data` and `sample` to its items."""

import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path

from evalhub.errors import InputError
from evalhub.formats.aligned import AlignedFiles
from evalhub.formats.campaign_file import CampaignFile
from evalhub.formats.items import documents
from evalhub.formats.items.assembly import assemble
from evalhub.formats.items.joining import Join, listed, with_ids
from evalhub.formats.items.media import MediaFiles
from evalhub.formats.items.rows import (
    MEDIA_ROLES,
    Row,
    content_unit_rows,
    item_columns,
    line_fields,
    needs_column,
    table_rows,
)
from evalhub.formats.items.spool import spooled
from evalhub.formats.names import plain_name
from evalhub.formats.table import Table, is_table, read_table
from evalhub.formats.text import FilePath, locate
from evalhub.i18n import _
from evalhub.items import ItemRecord, OutputRecord
from evalhub.phrases import translated
from evalhub.progress import Progress, no_progress

CONTEXT_SEGMENTS = 3
WHOLE_DOCUMENT = 100
_PROGRESS_EVERY = 1000


def read_items(
    spec: CampaignFile,
    folder: FilePath,
    *,
    confined: bool = False,
    warn: Callable[[str], None] = lambda message: None,
    progress: Progress = no_progress,
    scratch: Path | None = None,
) -> Iterator[ItemRecord]:
    """The campaign's items, a document's segments together and in order.

    `confined` refuses files outside `folder`. Media from a zip are unpacked into `scratch`; without
    it they last only until the last item has been taken.
    """
    with ExitStack() as stack:
        scratch = scratch or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        reading = _Reading(spec, Path(folder), confined, warn, stack)
        count = 0
        for count, item in enumerate(reading.items(scratch), 1):
            if count % _PROGRESS_EVERY == 0:
                progress(_("Reading items"), count, max(count, reading.total))
            yield item
        if not count:
            raise InputError(_("The files hold no item to judge. Check the files under data."))


class _Reading:
    def __init__(
        self,
        spec: CampaignFile,
        folder: Path,
        confined: bool,
        warn: Callable[[str], None],
        stack: ExitStack,
    ) -> None:
        self.spec, self.data = spec, spec.data
        self.folder, self.confined = folder, confined
        self.warn, self.stack = warn, stack
        self.protocol = spec.build_protocol()
        self.total = 0
        self.has_documents = bool(self.data.documents)
        self.join = Join(stack.enter_context(spooled()))
        self.columns_found: set[str] = set()

    def path(self, name: str) -> Path:
        return locate(name, self.folder, self.confined)

    def items(self, scratch: Path) -> Iterator[ItemRecord]:
        data = self.data
        beside = self.path(data.table).parent if data.table else self.folder
        place = self.path(data.media) if data.media else beside
        media = MediaFiles(place, scratch, self.confined, self.stack)
        files = self._files()
        if data.table or data.items or data.content_units or any(is_table(f[2]) for f in files):
            items = self._joined(files, media)
        elif files:
            items = self._aligned(files, media)
        else:
            items = self._without_files()
        if self.protocol.blank:
            items = map(self._blank, items)
        return self._in_documents(items) if self.has_documents or self.spec.sample else items

    def _files(self) -> list[tuple[str, str, Path]]:
        """The role, system and path of each file that holds one thing about every item."""
        data = self.data
        named = [
            ("source", "", data.source),
            *(("reference", "", name) for name in data.references),
            ("context", "", data.context),
            ("document", "", data.documents),
            *((f"tag:{tag}", "", name) for tag, name in data.tags.items()),
            *(("output", system, name) for system, name in data.systems.items()),
        ]
        if not (data.systems or data.table or self.protocol.blank):
            raise InputError(_("data: Name a table of outputs, or a file for each system."))
        return [(role, system, self.path(name)) for role, system, name in named if name]

    def _line_rows(self, files: list[tuple[str, str, Path]]) -> Iterator[list[Row]]:
        aligned = AlignedFiles([path for _role, _system, path in files], self.warn)
        self.total = aligned.length
        for line, texts in enumerate(aligned, 1):
            key = str(line)
            yield [
                Row(
                    str(path),
                    line,
                    {"item": key, "system": system, **line_fields(role, text, path, line)},
                )
                for (role, system, path), text in zip(files, texts, strict=True)
            ]

    def _aligned(
        self, files: list[tuple[str, str, Path]], media: MediaFiles
    ) -> Iterator[ItemRecord]:
        shared = len(files) - len(self.data.systems)
        for rows in self._line_rows(files):
            yield assemble(str(rows[0].line), rows[:shared], rows[shared:], media)

    def _joined(
        self, files: list[tuple[str, str, Path]], media: MediaFiles
    ) -> Iterator[ItemRecord]:
        data, join = self.data, self.join
        if lines := [file for file in files if not is_table(file[2])]:
            for rows in self._line_rows(lines):
                join.add_outputs(row for row in rows if row.fields["system"])
                for row in rows:
                    if not row.fields["system"]:
                        join.add_about([row])
        for role, system, path in files:
            if is_table(path):
                self._add_table(path, role, system)
        if data.table:
            self._add_table(self.path(data.table), "output", "")
        if data.items:
            self._add_table(self.path(data.items), "", "")
        if data.content_units:
            units = content_unit_rows(read_table(self.path(data.content_units)))
            join.add_about(units, repeatable=True)
        self._check_join()
        join.settle_missing(data.missing, self.warn)
        self.total = len(join)
        self.has_documents |= join.has_dialogues
        return join.items(media)

    def _check_join(self) -> None:
        join = self.join
        for role, name in self.data.columns.items():
            if role not in self.columns_found:
                message = _("data.columns: No table has the column %(name)s.")
                raise InputError(message % {"name": name})
        if join.about and (bare := [key for key in join.outputs if key not in join.about]):
            message = _(
                "These ids have outputs, but are not in the other files: %(ids)s. Use the same "
                "ids everywhere; in a file of lines, the id is the line's number, from 1."
            )
            raise InputError(message % {"ids": listed(bare)})

    def _add_table(self, path: Path, role: str, system: str) -> None:
        table = read_table(path)
        self._add_rows(table, role, system)
        for note in table.notes:
            self.warn(translated(note))

    def _add_rows(self, table: Table, role: str, system: str) -> None:
        roles = item_columns(table, self.data.columns, lenient=self._has_several_tables())
        self.columns_found |= {
            part
            for part, name in self.data.columns.items()
            if plain_name(roles.get(part, "")) == plain_name(name) or part == "messages"
        }
        self.has_documents |= "document" in roles
        if role == "output" and not self.protocol.blank:
            self.join.add_outputs(self._output_rows(table, roles, system))
            return
        if role in ("source", "reference") and role not in roles:
            # A file that holds only sources or references may call them just `text`.
            if "output" not in roles:
                raise needs_column(table, role)
            roles[role] = roles.pop("output")
        rows = self._of_this_pair(table_rows(table, roles))
        if "item" not in roles:
            if not self.protocol.blank:
                raise needs_column(table, "item")
            rows = with_ids(rows, by_line=True)
        self.join.add_about(rows, repeatable=role in ("reference", "output"))

    def _has_several_tables(self) -> bool:
        data = self.data
        shared = [data.items, data.source, data.context, data.documents, *data.references]
        return any(name and is_table(name) for name in shared)

    def _output_rows(self, table: Table, roles: dict[str, str], system: str) -> Iterator[Row]:
        has_text = bool(roles.keys() & {"output", "messages"})
        if not (has_text or roles.keys() & set(MEDIA_ROLES)):
            raise needs_column(table, "output")
        if not system and "system" not in roles:
            system = Path(table.file).name.split(".")[0]
            message = _("%(file)s has no column of systems, so all outputs count as %(system)s.")
            self.warn(message % {"file": table.file, "system": system})
        rows = self._of_this_pair(table_rows(table, roles))
        if "item" not in roles:
            by_line = "messages" in roles or (not self.data.systems and "system" not in roles)
            if not (by_line or roles.keys() & {"source", "context", "facts", "image"}):
                raise needs_column(table, "item")
            rows = with_ids(rows, by_line)
        row = None
        for row in rows:
            row.fields["system"] = system or row.fields.get("system")
            row.fields["media_only"] = not has_text and bool(row.fields.keys() & set(MEDIA_ROLES))
            yield row
        if row is None:
            raise InputError(_("The table has no rows to judge."), file=table.file)

    def _of_this_pair(self, rows: Iterable[Row]) -> Iterator[Row]:
        """A table may hold several language pairs, which are never judged as one campaign."""
        seen: Counter[str] = Counter()
        for row in rows:
            pair = row.fields.get("pair", "")
            seen.update([pair] if pair else [])
            if len(seen) > 1 and not self.spec.pair:
                message = _(
                    "The table holds several language pairs. Make a campaign of each, by "
                    "listing them in the campaign file: pairs: [%(pairs)s]."
                )
                raise row.error(message % {"pairs": ", ".join(seen)})
            if not (pair and self.spec.pair) or plain_name(pair) == plain_name(self.spec.pair):
                yield row

    def _without_files(self) -> Iterator[ItemRecord]:
        """A free chat needs no text: it is one item, for as many raters as are asked for."""
        if self.protocol.chat:
            yield ItemRecord("1", [])

    def _blank(self, item: ItemRecord) -> ItemRecord:
        """Outputs that annotators will fill: one for each bot, or one for a person to write."""
        systems = self.spec.bots or self.data.systems or ["human"]
        item.outputs = item.outputs or [OutputRecord(system, "") for system in systems]
        return item

    def _in_documents(self, items: Iterable[ItemRecord]) -> Iterator[ItemRecord]:
        spool, sample = self.stack.enter_context(spooled()), self.spec.sample
        blocks = documents.gather(items, spool, sample.by if sample else None)
        if sample and blocks:
            blocks = documents.draw(blocks, sample, self.warn)
        self.total = sum(len(block.tickets) for block in blocks)
        for block in blocks:
            segments = [spool.get(ticket) for ticket in block.tickets]
            if len(segments) == 1 or self.join.has_dialogues:
                yield from segments
            else:
                ordered = documents.in_reading_order(segments)
                yield from documents.with_neighbours(ordered, self._reach())

    def _reach(self) -> int:
        if self.data.context_segments is not None:
            return self.data.context_segments
        return WHOLE_DOCUMENT if self.protocol.whole_document else CONTEXT_SEGMENTS
