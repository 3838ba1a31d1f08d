"""From a team's file to an output for each item.

Nothing here is given a reference or a rival's output, so no message can quote one.
"""

import re
import tempfile
from collections.abc import Callable
from pathlib import Path

from django.core.files.uploadedfile import UploadedFile
from django.utils.translation import gettext as _

from annotations.submissions.inputs import GIVEN_MATERIAL, Inputs
from annotations.submissions.unpacking import unpacked
from evalhub.core.items import ItemRecord
from evalhub.errors import InputError
from evalhub.formats.items.files import StudyFiles
from evalhub.formats.items.gathering import ItemCollector
from evalhub.formats.items.joining import listed
from evalhub.formats.items.mapped_table import DataFile, RequiredRoles, UnclearTable
from evalhub.formats.items.right_answers.parses import SUFFIX, cut_like
from evalhub.formats.items.row_doubts import row_numbers
from evalhub.formats.items.rows import line_fields
from evalhub.formats.items.spool import spooled
from evalhub.formats.output_mapping import OutputMapping
from evalhub.formats.text import TextFile, suffix_of

_JSON_LINE = re.compile(r'\[?\{".*\}\]?|\[".*"\]|".*"')
_NEEDS = RequiredRoles(prompt=False, pairing=False, by_turn=False)
# A team may add its outputs to the inputs that it downloaded.
_UNREAD: dict[str, tuple[str, ...]] = dict.fromkeys(("context", *GIVEN_MATERIAL), ())
Outputs = dict[str, str]


def read_run(
    file: UploadedFile, inputs: Inputs, megabytes: int, note: Callable[[str], None]
) -> Outputs:
    name, content = unpacked(file, megabytes)
    with tempfile.TemporaryDirectory(prefix="evalhub-run-") as folder:
        path = Path(folder, name)
        path.write_bytes(content)
        try:
            outputs = _outputs(path, inputs, note)
            _check_texts(outputs, inputs, note)
        except UnclearTable as doubt:
            advice = _("Name the columns item and output, as in the inputs.")
            raise InputError(f"{doubt.message} {advice}", file=name) from None
        except InputError as error:
            message = error.message.replace(f"{folder}/", "")
            raise InputError(message, file=name, line=error.line) from None
    return outputs


def _check_texts(outputs: Outputs, inputs: Inputs, note: Callable[[str], None]) -> None:
    if empty := sum(not text.strip() for text in outputs.values()):
        if empty == len(outputs):
            raise InputError(_("Every output is empty. Check that it is the right file."))
        note(_("Empty outputs: %(count)s of %(total)s.") % {"count": empty, "total": len(outputs)})
    if outputs == inputs.sources:
        note(_("Every output is a copy of its input."))
    # After the close, one such output would keep every team's run from people.
    key = max(outputs, key=lambda key: len(outputs[key]))
    for limit in (question.longest_output for question in inputs.campaign.protocol.questions):
        if limit and len(outputs[key]) > limit:
            message = _("The output for item %(id)s is over %(limit)s characters long. Shorten it.")
            raise InputError(message % {"id": key, "limit": limit})


def _outputs(path: Path, inputs: Inputs, note: Callable[[str], None]) -> Outputs:
    if not path.stat().st_size:
        raise InputError(_("The file is empty. Check that it is the right one."))
    if inputs.are_parsed != (suffix_of(path) == SUFFIX):
        raise InputError(
            _("This task takes parses. Send a .conllu file.")
            if inputs.are_parsed
            else _("This task takes no parses. Send a table or a file of lines.")
        )
    if inputs.are_parsed:
        sentences = ["".join(source.split()) for source in inputs.sources.values()]
        return dict(zip(inputs.sources, cut_like(sentences, path), strict=True))
    files = _as_study_files(path)
    if files.lines:
        return _in_order(_lines(path, inputs), inputs)
    with spooled() as spool:
        records = list(ItemCollector(files, spool, note).joined(None, "keep"))
    table = files.tables[0]
    if "item" not in table.columns:
        if moved := row_numbers(table.proposal):
            message = _(
                "The column “%(column)s” numbers the rows in another order than they stand in. "
                "Sort them, or give the inputs' ids in a column item."
            )
            raise InputError(message % {"column": moved[0]})
        outputs = _in_order([record.outputs[0].text for record in records], inputs)
        _check_sources(dict(zip(outputs, records, strict=True)), inputs)
        return outputs
    by_key = {record.key: record for record in records}
    # A run of search results has no way to name a query that found nothing.
    may_lack = bool(table.known and table.known.reader.name == "TREC")
    _check_ids(by_key, inputs, may_lack, note)
    _check_sources(by_key, inputs)
    return {key: by_key[key].outputs[0].text if key in by_key else "" for key in inputs.sources}


def _as_study_files(path: Path) -> StudyFiles:
    """A team cannot answer a question about its columns, so the names that it was told decide."""
    own = [DataFile(path.name, path, "output", _("Your run"))]
    files = StudyFiles(own, OutputMapping(columns=_UNREAD), _NEEDS)
    if files.tables and (table := files.tables[0]).questions() and not table.known:
        names = table.sample.table.columns
        told: dict[str, tuple[str, ...]]
        told = {role: (role,) for role in ("item", "output") if role in names}
        others = [name for name in names if name not in table.columns.get("item", ())]
        if len(names) == 2 and len(others) == 1 and "source" not in table.columns:
            told["output"] = (others[0],)
        files = StudyFiles(own, OutputMapping(columns=_UNREAD | told), _NEEDS)
    return files.settled()


def _lines(path: Path, inputs: Inputs) -> list[str]:
    lines = list(TextFile(path).lines())
    while len(lines) > len(inputs.rows) and not lines[-1].strip():
        lines.pop()
    if written := [line.strip() for line in lines if line.strip()]:
        _check_bare(written, inputs)
    return [line_fields("output", text, path.name, n)["output"] for n, text in enumerate(lines, 1)]


def _check_bare(lines: list[str], inputs: Inputs) -> None:
    """Ids or JSON around the outputs would be scored as a part of them."""
    if lines[0] in ("{", "[") or all(_JSON_LINE.fullmatch(line) for line in lines):
        message = _(
            "The lines look like JSON or quoted cells, and not like bare outputs. Send a table "
            "with item and output, in a file whose name ends in .jsonl, .json or .csv."
        )
        raise InputError(message)
    firsts = [line.partition("\t")[0].strip() for line in lines]
    known = {*inputs.sources, *map(str.strip, inputs.sources.values())}
    are_keys = all(one in known or one.isdecimal() for one in firsts)
    if are_keys and 2 * sum("\t" in line for line in lines) > len(lines):
        message = _(
            "Each line begins with an id or a source, and a tab. Leave only the outputs, or add a "
            "first line that names the columns, such as item and output."
        )
        raise InputError(message)


def _in_order(texts: list[str], inputs: Inputs) -> Outputs:
    if not inputs.is_numbered:
        message = _(
            "This task's items have ids, such as %(id)s. Send a table with item and output."
        )
        raise InputError(message % {"id": inputs.rows[0]["item"]})
    if len(texts) != len(inputs.rows):
        message = _(
            "The file has %(count)s outputs, but the test set has %(total)s items. Give one for "
            "each, in the order of the inputs, with an empty line for an empty output."
        )
        raise InputError(message % {"count": len(texts), "total": len(inputs.rows)})
    return dict(zip(inputs.sources, texts, strict=True))


def _check_ids(
    given: dict[str, ItemRecord], inputs: Inputs, may_lack: bool, note: Callable[[str], None]
) -> None:
    """Passing over hard items would raise a score."""
    lacking = [key for key in inputs.sources if key not in given]
    unknown = [key for key in given if key not in inputs.sources]
    told = _("These ids are not in the test set: %(ids)s.") % {"ids": listed(unknown)}
    if lacking and not (may_lack and len(lacking) < len(inputs.rows)):
        message = _(
            "%(count)s of %(total)s items have no output: %(ids)s. Add them, even with empty ones."
        ) % {"count": len(lacking), "total": len(inputs.rows), "ids": listed(lacking)}
        raise InputError(f"{message} {told}" if unknown else message)
    if unknown:
        note(told)


def _check_sources(given: dict[str, ItemRecord], inputs: Inputs) -> None:
    """A row that holds another item's source was moved. A prompt of the team's own is no fault."""
    known = {source.strip() for source in inputs.sources.values()} - {""}
    for key, record in given.items():
        source = record.source.strip()
        if source in known and source != inputs.sources.get(key, source).strip():
            message = _(
                "The row for item %(id)s holds another item's source. Check its id or place."
            )
            raise InputError(message % {"id": key})
