"""The flags that say how files of judgments are read, and the questions that they answer."""

import argparse
import shlex
import sys
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any, get_args

from evalhub.commands.console import warn
from evalhub.commands.flags import as_flags, worded
from evalhub.core.i18n import _
from evalhub.core.study import Study
from evalhub.errors import InputError, Setting
from evalhub.formats.judgment_mapping import Each
from evalhub.formats.judgments import JUDGMENT_ROLES, JudgmentMapping, Question, Reading, interpret
from evalhub.formats.judgments.parsed import Sample
from evalhub.formats.judgments.sheet import listed

_PAIRS = {
    "answer": "TEXT=VALUE: what an answer is read as, such as 0=tie or good=3; nothing for a gap",
    "weight": "SEVERITY=N: what an error of this severity weighs",
    "level": "CRITERION=LEVEL: interval, ordinal, binary, nominal or rank",
    "split": "COLUMN=PATTERN: cells that hold several things, such as pair={model_a}_{model_b}",
}
_LINE_CHARACTERS, _CELL_CHARACTERS = 110, 24


def add_reading_arguments(parser: argparse.ArgumentParser) -> "argparse._ArgumentGroup":
    group = parser.add_argument_group("reading the files (see docs/reference/judgment-files.md)")
    add = group.add_argument
    add("--mapping", type=Path, metavar="FILE", help="how to read the files; other flags change it")
    add("--protocol", metavar="P", help="a name from `evalhub protocols`, if the file shows none")
    add(
        "--column",
        action="append",
        default=[],
        metavar="ROLE=NAME",
        help='a column, path or pattern and its role, as in "item=Text no."; no name says that '
        f"there is none. Roles: {', '.join(JUDGMENT_ROLES)}",
    )
    add(
        "--each",
        choices=get_args(Each),
        help="what each column of answers is; a criterion if unsaid",
    )
    for name, words in _PAIRS.items():
        form, _colon, purpose = words.partition(": ")
        add(f"--{name}", action="append", default=[], metavar=form, help=purpose)
    add("--rows", metavar="PATH", help="where the records are in one JSON object")
    add("--sheet", action="append", default=[], metavar="NAME", help="read only this sheet")
    add("--tool", metavar="NAME", help="none reads a known tool's file as a plain table")
    add("--by", action="append", default=[], metavar="COLUMN", help="analyse each value apart")
    add(
        "--metric",
        action="append",
        default=[],
        metavar="COLUMN",
        help="a column of automatic scores",
    )
    add("--id-offset", type=int, metavar="N", help="add this to the ids in files of scores")
    add(
        "--skip-mistyped",
        action="store_true",
        help="leave out a few unreadable answers, and list them",
    )
    return group


def _settings(args: argparse.Namespace) -> list[Setting]:
    settings = [
        Setting(name, value=str(value))
        for name in ("each", "rows", "tool", "id_offset")
        if (value := getattr(args, name)) is not None
    ]
    settings += [Setting("sheet", value=title) for title in args.sheet]
    settings += [Setting("skip_mistyped", value="yes")] if args.skip_mistyped else []
    for name in _PAIRS:
        for flag in getattr(args, name):
            # An answer may itself be `A=B`.
            key, equals, value = flag.rpartition("=")
            if not equals:
                raise InputError(
                    _("Write --%(name)s %(form)s.")
                    % {"name": name, "form": _PAIRS[name].split(":")[0]}
                )
            settings.append(Setting(name, key, value))
    return settings


def read_files(files: Sequence[Path], args: argparse.Namespace, **options: Any) -> Reading:
    mapping = JudgmentMapping.of(args.mapping or {}).with_settings(_settings(args))
    flags = {
        "protocol": args.protocol,
        "columns": args.column,
        "by": args.by,
        "metrics": args.metric,
    }
    return interpret(files, mapping=mapping, **flags, **options)


def studies_of(reading: Reading, args: argparse.Namespace) -> dict[str, Study]:
    """Say how the files were read, or else ask."""
    try:
        studies = reading.checked()
    except Question as question:
        raise InputError(_asked(question, args), file=question.file) from None
    for note in dict.fromkeys(note for study in studies.values() for note in study.design.notes):
        print(note, file=sys.stderr)
    criteria = (one for study in studies.values() for one in study.design.criteria)
    for name in dict.fromkeys(one.name for one in criteria if not one.direction_known):
        flags = {
            better: as_flags([Setting("column", better, name)]) for better in ("higher", "lower")
        }
        warn(_("To say which way is better, add %(higher)s or %(lower)s.") % flags)
    return studies


def _asked(question: Question, args: argparse.Namespace) -> str:
    lines = [_("It is not certain how to read this."), "", *_first_rows(question.sample), ""]
    for doubt in question.doubts:
        place = "" if doubt.line is None else f"{Path(doubt.file or '').name}:{doubt.line}: "
        unknown = [setting for setting in doubt.settings if setting.value is None]
        lines.append(f"- {place}{worded(InputError(doubt.message, settings=unknown))}")
    if question.sample.choices and not question.proposal.answer_columns:
        roles = (Setting("column", role) for role in ("item", "system", "rater", "value"))
        return "\n".join([*lines, "", _("Say so with: %(flags)s") % {"flags": as_flags(roles)}])
    advice = _(
        "If this reading is right, run it. If not, change it, or edit what --show-mapping prints."
    )
    return "\n".join([*lines, "", advice, "", _command(question.proposal, args)])


def _command(proposal: JudgmentMapping, args: argparse.Namespace) -> str:
    reading = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    add_reading_arguments(reading)
    others = reading.parse_known_args(args.command_line)[1]
    return f"{shlex.join(['evalhub', *others])} {as_flags(proposal.settings())}"


def _first_rows(sample: Sample) -> list[str]:
    """As many columns as fit into a line, and the names of the others."""
    rows = [[_short(cell) for cell in row] for row in (sample.columns, *sample.rows[:3])]
    widths = [max(map(len, cells)) + 2 for cells in zip(*rows, strict=True)]
    widths = widths[: sum(end <= _LINE_CHARACTERS for end in accumulate(widths))]
    lines = ["  " + "".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    if more := sample.columns[len(widths) :]:
        lines.append("  " + _("More columns: %(names)s") % {"names": listed(map(_short, more), 30)})
    return lines


def _short(cell: str) -> str:
    """Without its middle, since headers often differ only at their ends."""
    text, half = " ".join(cell.split()), _CELL_CHARACTERS // 2
    return text if len(text) <= _CELL_CHARACTERS else f"{text[:half]}…{text[1 - half :]}"
