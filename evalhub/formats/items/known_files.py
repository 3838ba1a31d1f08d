"""The files of known tools, each recognised by its signature and read as a table of roles."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from evalhub.core.i18n import _
from evalhub.core.phrases import phrase
from evalhub.errors import InputError
from evalhub.formats.cells import as_text
from evalhub.formats.items import right_answers, wmt
from evalhub.formats.items.logs import apis, benchmarks, harness, inspect_ai
from evalhub.formats.items.logs.values import as_dict, as_score
from evalhub.formats.items.reader import Candidate, Fields, Reader
from evalhub.formats.items.right_answers import gold
from evalhub.formats.json_rows import ObjectRows
from evalhub.formats.output_mapping import ITEM_ROLES
from evalhub.formats.table import Table, is_table
from evalhub.formats.text import suffix_of

LOG_READERS = (inspect_ai.READER, harness.READER, *benchmarks.READERS, *apis.READERS)
READERS: tuple[Reader, ...] = (*wmt.READERS, *LOG_READERS, *right_answers.READERS)
OWN_SUFFIXES = (".eval", ".conllu", ".qrels", ".run", ".xml")
"""Those that only a known tool's files have."""
CARRIED = ("scores", "request", "user_turns", "segments")
"""Parts of a row that only a reader can give."""
_LABEL_CHARACTERS = 80
_SCORES_NAMED = 10


@dataclass(frozen=True)
class KnownFile:
    reader: Reader
    table: Table
    columns: Mapping[str, tuple[str, ...]]
    """Of every role, so that nothing is left to propose."""


def is_named_as_table(name: str) -> bool:
    return is_table(name) or suffix_of(name) in OWN_SUFFIXES


def reader_of(file: Candidate) -> Reader | None:
    return next((reader for reader in READERS if reader.recognises(file)), None)


def read_known(file: Candidate, named: Collection[str] = ()) -> KnownFile | None:
    """`named` are the columns given for the file's role: with them, a gold is a plain table."""
    reader = reader_of(file)
    if reader is None or (reader is gold.READER and set(named) & set(file.tables[0].columns)):
        return None
    rows = reader.rows(file)
    own: set[str] = set()
    long: set[str] = set()
    unscored: set[str] = set()

    def objects() -> Iterator[tuple[int, Fields]]:
        for number, row in enumerate(rows if isinstance(rows, list) else reader.rows(file), 1):
            fields = {key: value for key, value in row.items() if value is not None}
            line, record = fields.pop("line", number), fields.pop("record", {})
            given = {name: one for name, one in fields.pop("scores", {}).items() if one is not None}
            scores = {name: n for name, one in given.items() if (n := as_score(one)) is not None}
            unscored.update(given.keys() - scores.keys())
            if scores:
                fields["scores"] = scores
            own.update(fields)
            for name, value in as_dict(record.get(reader.tags_in)).items():
                is_label = len(as_text(value)) <= _LABEL_CHARACTERS
                (own if is_label else long).add(f"{reader.tags_in}.{name}")
            yield line, fields | {key: value for key, value in record.items() if key not in row}

    found = ObjectRows(objects, file.path)
    if not own:
        raise InputError(_("The table has no rows to judge."), file=file.path)
    table = Table(str(file.path), found, found.header)
    if unscored:
        table.notes.append(
            phrase(
                "%(file)s: these scores are left out wherever they are not one number: %(names)s.",
                file=file.path.name,
                names=", ".join(sorted(unscored)[:_SCORES_NAMED]),
            )
        )
    # The tool's own columns can be named, but are no tags.
    table.unnamed |= set(table.columns) - (own - long)
    columns = {role: (role,) if role in own else () for role in (*ITEM_ROLES, *CARRIED)}
    return KnownFile(reader, table, columns)
