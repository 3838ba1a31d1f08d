"""What a filter selects, as a file."""

from collections.abc import Iterator
from contextlib import closing
from functools import partial
from typing import Any

from django.http import QueryDict
from django.utils.translation import gettext_noop

from annotations.campaigns.models import Campaign
from annotations.database import batches
from annotations.outputs.filters import is_on, read_filter
from annotations.outputs.found import FoundOutput, load_outputs
from annotations.outputs.index import Index
from annotations.outputs.query import Selection
from annotations.outputs.reading import Reader, Reading
from annotations.outputs.sources import CampaignSource, Source
from annotations.studio.export_process import run_export
from evalhub.core.design import METRIC_PREFIX
from evalhub.formats.export import write_table

EXPORTS = {"csv": "csv", "jsonl": "jsonl", "notes": "csv"}
"""The values of `export` in the address, and their formats."""
LOGGED = gettext_noop("Exported a selection of outputs")
ANSWER_COLUMNS = ("item", "system", "rater", "criterion", "value", "part", "excluded", "task")
NOTE_COLUMNS = ("item", "system", "output", "category", "note", "member", "time", "source", "text")
Row = dict[str, Any]


def export(source: Source, query: QueryDict, what: str) -> Iterator[bytes]:
    if source.campaign is None:
        return _write(source, query.urlencode(), what)
    return run_export(partial(_of_campaign, query=query.urlencode(), what=what), source.campaign)


def _of_campaign(campaign: Campaign, query: str, what: str) -> Iterator[bytes]:
    return _write(CampaignSource(campaign), query, what)


def _write(source: Source, query: str, what: str) -> Iterator[bytes]:
    """A page may say that it is behind, and a file cannot."""
    if not source.is_indexed(source.fingerprint()):
        source.write_index()
    given = QueryDict(query)
    with closing(Index(source.path)) as index:
        reading = Reading(source, index, Reader(), blind=is_on(given, "blind"))
        wanted = read_filter(given, index.contents, reading.rater_names.values())
        selection = Selection(reading, wanted)
        ids = batches(selection[0 : len(selection)], 500)
        outputs = (output for batch in ids for output in load_outputs(reading, batch))
        if what == "notes":
            yield from write_table((r for one in outputs for r in note_rows(one)), NOTE_COLUMNS)
        else:
            rows = (row for one in outputs for row in _answer_rows(one))
            yield from write_table(rows, _answer_columns(reading), what)


def _answer_columns(reading: Reading) -> list[str]:
    sql = "SELECT DISTINCT key FROM answers, json_each(extra) WHERE extra IS NOT NULL ORDER BY 1"
    contents, extras = reading.contents, [name for (name,) in reading.index.rows(sql)]
    described = [*contents.tags, *(METRIC_PREFIX + name for name in contents.metrics)]
    last = ["document", "source", "text"]
    return list(dict.fromkeys([*ANSWER_COLUMNS, "output", *extras, *described, *last]))


def _about(output: FoundOutput) -> Iterator[Row]:
    about = {
        "item": output.item,
        "output": output.key,
        "source": output.source,
        "text": output.text,
    }
    return (about | {"system": system} for system in output.systems or [""])


def _answer_rows(output: FoundOutput) -> Iterator[Row]:
    """As in the export of all judgments. An output that nobody answered has one row too."""
    scores = {METRIC_PREFIX + name: value for name, value in output.metrics.items()}
    for about in _about(output):
        about |= output.tags | scores | {"document": output.document}
        if not output.answers:
            yield about
        for one in output.answers:
            given = {"rater": one.rater, "criterion": one.criterion, "value": one.value}
            place = {"part": one.part, "excluded": not one.counts, "task": one.task}
            yield one.extra | about | given | place


def note_rows(output: FoundOutput) -> Iterator[Row]:
    """A row for each system, member and category."""
    for about in _about(output):
        for note in output.notes:
            said = {"note": note.text, "member": note.user.username, "time": note.time.isoformat()}
            yield from (about | said | {"category": name} for name in note.categories or [""])
