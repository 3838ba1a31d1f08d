"""From the files that `evalhub score` is given to the segments that metrics read."""

import argparse
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from evalhub.commands.console import warn
from evalhub.core.i18n import _
from evalhub.errors import InputError, Setting
from evalhub.formats.aligned import AlignedFiles
from evalhub.formats.items.files import StudyFiles
from evalhub.formats.items.gathering import ItemCollector
from evalhub.formats.items.joining import Join, listed
from evalhub.formats.items.mapped_table import DataFile, MappedTable, RequiredRoles
from evalhub.formats.items.rows import line_fields
from evalhub.formats.items.spool import spooled
from evalhub.formats.mapping import columns_by_role
from evalhub.formats.output_mapping import ITEM_ROLES, OutputMapping
from evalhub.metrics import Segment
from evalhub.metrics.inputs import segment_of
from evalhub.metrics.registry import are_tests, inputs_of
from evalhub.metrics.sentence_marks import marks_in, without_marks


def read_segments(
    args: argparse.Namespace, metrics: Sequence[str]
) -> tuple[list[Segment], list[MappedTable]]:
    """The segments, and how each table was read."""
    if not args.outputs:
        raise InputError(
            _("Name the outputs first, as in: evalhub score a.txt b.txt --reference ref.txt")
        )
    inputs = inputs_of(metrics)
    needs = RequiredRoles(
        prompt="source" in inputs or "context" in inputs,
        reference="references" in inputs,
        pairing=False,
    )
    files = StudyFiles(_files(args), _mapping(args), needs).settled()
    if files.shared.columns and not files.tables:
        raise InputError(_("Columns are named, but no file is a table with such a header."))
    segments = list(
        _of_tables(files, args, are_tests(metrics)) if files.tables else _of_lines(files.lines)
    )
    if not segments:
        message = _("The file is empty. Check that it is the right one.")
        raise InputError(message, file=args.outputs[0])
    marks = marks_in(segments) if args.line_break is None else list(filter(None, [args.line_break]))
    if marks and args.line_break is None:
        message = _(
            "The texts mark their sentences with %(marks)s, which is read as a line break and "
            "not as a word. To keep it, give --line-break ''."
        )
        warn(message % {"marks": " ".join(marks)})
    return [without_marks(one, marks) for one in segments] if marks else segments, files.tables


def _mapping(args: argparse.Namespace) -> OutputMapping:
    columns = columns_by_role(args.column, ITEM_ROLES)
    flags = OutputMapping(rows=args.rows, sheets=args.sheet, columns=columns)
    return flags.over(OutputMapping.of(args.mapping)) if args.mapping else flags


def _files(args: argparse.Namespace) -> list[DataFile]:
    shared = [
        *(("reference", path) for path in args.reference),
        ("source", args.source),
        ("tag:knowledge", args.knowledge),
        ("document", args.documents),
        *map(_tag_file, args.tag),
    ]
    return [
        *(DataFile(str(path), path, role) for role, path in shared if path),
        *(
            DataFile(str(path), path, "output", system, may_name_systems=True)
            for path, system in _system_names(args.outputs).items()
        ),
    ]


def _tag_file(given: str) -> tuple[str, Path]:
    name, _sign, path = given.partition("=")
    if not (name and path):
        raise InputError(_("Give a tag as its name and its file, such as domain=domains.txt."))
    return f"tag:{name}", Path(path)


def _system_names(paths: Sequence[Path]) -> dict[Path, str]:
    """Stems; where two files share one, as much of the paths as tells them apart."""
    names = {path: Path(path.name.removesuffix(".gz")).stem for path in paths}
    if len(set(names.values())) == len(names):
        return names
    common = os.path.commonpath([path.absolute() for path in paths])
    return {path: path.absolute().relative_to(common).as_posix() for path in paths}


def _of_tables(files: StudyFiles, args: argparse.Namespace, is_a_test: bool) -> Iterator[Segment]:
    with spooled() as spool:
        gathering = ItemCollector(files, spool, warn, args.pair)
        try:
            items = gathering.joined(None, args.missing or "keep")
        except InputError as error:
            # A campaign file lists all the language pairs, where this command scores one.
            if error.settings and error.settings[0].name == "pair":
                error.settings = error.settings[:1]
            raise
        if is_a_test and not args.missing:
            _check_all_answered(gathering.join)
        for item in items:
            # As among files of lines, an empty reference is a reference.
            if args.reference and not item.references:
                item.references = [""]
            yield from (segment_of(item, output) for output in item.outputs)


def _check_all_answered(join: Join) -> None:
    """Passing over hard questions would raise a score."""
    asked = list(join.about or join.outputs)
    for system, (_name, file) in join.systems.items():
        if keys := [key for key in asked if system not in join.outputs.get(key, ())]:
            lacks = _("%(system)s lacks %(count)s of %(total)s ids: %(ids)s.")
            values = {
                "system": system,
                "count": len(keys),
                "total": len(asked),
                "ids": listed(keys),
            }
            fix = _("Add the answers, even empty ones, or score only what every system answered.")
            settings = [Setting("missing", value="drop_item")]
            raise InputError(f"{lacks % values} {fix}", file=file, settings=settings)


def _of_lines(files: Sequence[DataFile]) -> Iterator[Segment]:
    for line, texts in enumerate(AlignedFiles([file.path for file in files], warn), 1):
        rows = list(zip(files, texts, strict=True))
        shared = {file.role: text for file, text in rows}
        references = tuple(text for file, text in rows if file.role == "reference")
        placed = line_fields("document", shared.get("document", ""), "", line)
        tags = placed.get("tags", {}) | {
            role.removeprefix("tag:"): text.strip()
            for role, text in shared.items()
            if role.startswith("tag:")
        }
        for file, text in rows:
            if file.role == "output":
                yield Segment(
                    text,
                    references,
                    source=shared.get("source", ""),
                    context=shared.get("source", ""),
                    knowledge=shared.get("tag:knowledge", ""),
                    item=str(line),
                    system=file.system,
                    document=placed.get("document", ""),
                    tags=tags,
                )
