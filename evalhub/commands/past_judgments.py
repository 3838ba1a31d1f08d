"""Reading the one study that `plan` or `simulate` works from."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from evalhub.commands.console import warn
from evalhub.errors import InputError
from evalhub.formats.judgments import read_judgments
from evalhub.i18n import _
from evalhub.study import Study


def add_reading_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--protocol", metavar="P", help="a name from `evalhub protocols`")
    parser.add_argument("--criterion", metavar="NAME", help="which one counts (default: the first)")
    parser.add_argument(
        "--column", action="append", default=[], metavar="ROLE=NAME", help="as in `evalhub analyze`"
    )
    parser.add_argument(
        "--group", metavar="NAME", help="which language pair, if a file has several"
    )


def read_study(files: Sequence[Path], args: argparse.Namespace) -> Study:
    study = _chosen_group(files, args)
    for note in study.design.notes:
        print(note, file=sys.stderr)
    for warning in study.design.warnings:
        warn(warning)
    return study


def _chosen_group(files: Sequence[Path], args: argparse.Namespace) -> Study:
    studies = read_judgments(files, protocol=args.protocol, columns=args.column)
    if args.group is None and len(studies) == 1:
        return next(iter(studies.values()))
    if args.group not in studies:
        raise InputError(
            _("Choose one of the file's groups with --group: %(names)s.")
            % {"names": ", ".join(filter(None, studies)) or _("it has none")},
            file=files[0],
        )
    return studies[args.group]
