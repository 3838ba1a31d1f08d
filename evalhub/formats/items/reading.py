"""From a campaign's `data` and `sample` to its items."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path

from evalhub.core.i18n import _
from evalhub.core.items import ItemRecord, OutputRecord
from evalhub.core.progress import Progress, no_progress
from evalhub.errors import InputError, Setting
from evalhub.formats.campaign_file import CampaignFile, Data
from evalhub.formats.items import documents
from evalhub.formats.items.files import StudyFiles
from evalhub.formats.items.folders import data_files
from evalhub.formats.items.gathering import ItemCollector
from evalhub.formats.items.mapped_table import RequiredRoles
from evalhub.formats.items.media import MediaFiles
from evalhub.formats.items.records import read_records
from evalhub.formats.items.rows import content_unit_rows
from evalhub.formats.items.spool import spooled
from evalhub.formats.table import read_table
from evalhub.formats.text import FilePath, locate
from evalhub.metrics.registry import inputs_of
from evalhub.protocols import Protocol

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
    found: Callable[[str], None] = lambda key: None,
    by_turn: bool = False,
) -> Iterator[ItemRecord]:
    """The campaign's items, a document's segments together and in order.

    `confined` refuses files outside `folder`. Media from a zip are unpacked into `scratch`; without
    it they last only until the last item has been taken. `found` is told the key of every item in
    the files, before any sample is drawn. `by_turn` splits dialogues whatever the protocol.
    """
    with ExitStack() as stack:
        scratch = scratch or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        files = study_files(spec, folder, confined=confined, by_turn=by_turn).settled()
        reading = _Reading(spec, files, Path(folder), confined, warn, stack)
        count = 0
        for count, item in enumerate(reading.items(scratch, found), 1):
            if count % _PROGRESS_EVERY == 0:
                progress(_("Reading items"), count, max(count, reading.total))
            yield item
        if not count:
            raise InputError(
                _("The files hold no item to judge. Check that they are the right ones.")
            )


def study_files(
    spec: CampaignFile, folder: FilePath, *, confined: bool = False, by_turn: bool = False
) -> StudyFiles:
    """The campaign's files, with how each table would be read and what is in doubt."""
    data, protocol = spec.data, spec.build_protocol()
    if not (data.has_outputs or protocol.blank or spec.submissions):
        message = _("There are no outputs. Give a table of them, or a file for each system.")
        raise InputError(message, settings=[Setting("data", "table")])
    inputs = inputs_of(spec.metrics)
    needs = RequiredRoles(
        outputs=data.has_outputs and not protocol.blank,
        prompt="source" in {*protocol.show, *inputs} or "context" in inputs,
        reference="reference" in protocol.show or "references" in inputs,
        by_turn=by_turn or (protocol.dialogue and protocol.outputs_per_screen == 1),
        # A release's items hold the columns that are shown.
        show=() if data.records else protocol.show,
    )
    return StudyFiles(data_files(data, Path(folder), confined), data.shared_mapping, needs)


class _Reading:
    def __init__(
        self,
        spec: CampaignFile,
        files: StudyFiles,
        folder: Path,
        confined: bool,
        warn: Callable[[str], None],
        stack: ExitStack,
    ) -> None:
        self.spec, self.data = spec, spec.data
        self.folder, self.confined = folder, confined
        self.warn, self.stack = warn, stack
        self.protocol = spec.build_protocol()
        self.files = files
        self.gathering = ItemCollector(self.files, stack.enter_context(spooled()), warn, spec.pair)
        self.total = 0

    def path(self, name: str) -> Path:
        return locate(name, self.folder, self.confined)

    def items(self, scratch: Path, found: Callable[[str], None]) -> Iterator[ItemRecord]:
        data, gathering = self.data, self.gathering
        beside = self.path(data.table).parent if data.table else self.folder
        place = self.path(data.media) if data.media else beside
        media = MediaFiles(place, scratch, self.confined, self.stack)
        units = data.content_units and content_unit_rows(read_table(self.path(data.content_units)))
        if data.records:
            return self._released(self.path(data.records), found)
        if self.files.tables or units:
            items = gathering.joined(media, data.missing, units or ())
        elif self.files.lines:
            items = gathering.aligned(media)
        else:
            items = self._without_files()
        self.total = gathering.total
        items = self._each(items, found)
        has_documents = data.documents or gathering.has_documents
        return self._in_documents(items) if has_documents or self.spec.sample else items

    def _released(self, path: Path, found: Callable[[str], None]) -> Iterator[ItemRecord]:
        """They have their neighbours already, so a sample only picks among them."""
        items = self._each(read_records(path, self.confined), found)
        if not (sample := self.spec.sample):
            return items
        spool = self.stack.enter_context(spooled())
        blocks = documents.draw(documents.gather(items, spool, sample.by), sample, self.warn)
        return (spool.get(ticket) for block in blocks for ticket in block.tickets)

    def _each(
        self, items: Iterable[ItemRecord], found: Callable[[str], None]
    ) -> Iterator[ItemRecord]:
        for item in items:
            found(item.key)
            for question in self.protocol.questions:
                for system, text in question.baselines().items():
                    if all(output.system != system for output in item.outputs):
                        item.outputs.append(OutputRecord(system, text))
            yield self._blank(item) if self.protocol.blank else item

    def _without_files(self) -> Iterator[ItemRecord]:
        """A free chat needs no text: it is one item, for as many raters as are asked for."""
        if self.protocol.chat:
            yield ItemRecord("1", [])

    def _blank(self, item: ItemRecord) -> ItemRecord:
        """Outputs that annotators will fill: one for each bot, or one for a person to write."""
        systems = (
            self.spec.bots or self.data.systems or ([] if self.spec.submissions else ["human"])
        )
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
            if len(segments) == 1 or self.gathering.has_trials or self.gathering.join.has_messages:
                yield from segments
            else:
                ordered = documents.in_reading_order(segments)
                reach = context_reach(self.data, self.protocol)
                yield from documents.with_neighbours(ordered, reach)


def context_reach(data: Data, protocol: Protocol) -> int:
    if data.context_segments is not None:
        return data.context_segments
    return WHOLE_DOCUMENT if protocol.whole_document else CONTEXT_SEGMENTS
