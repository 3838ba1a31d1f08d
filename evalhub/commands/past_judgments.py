"""Reading the one study that `plan` or `simulate` works from."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from evalhub.commands import judgment_files
from evalhub.commands.console import warn
from evalhub.core.i18n import _
from evalhub.core.study import Study
from evalhub.errors import InputError


def add_reading_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--criterion", metavar="NAME", help="which one counts (default: the first)")
    parser.add_argument(
        "--group", metavar="NAME", help="which language pair, if a file has several"
    )
    judgment_files.add_reading_arguments(parser)


def read_study(files: Sequence[Path], args: argparse.Namespace) -> Study:
    study = _chosen_group(files, args)
    for warning in study.design.warnings:
        warn(warning)
    return study


def _chosen_group(files: Sequence[Path], args: argparse.Namespace) -> Study:
    studies = judgment_files.studies_of(judgment_files.read_files(files, args), args)
    if args.group is None and len(studies) == 1:
        return next(iter(studies.values()))
    if args.group not in studies:
        raise InputError(
            _("Choose one of the file's groups with --group: %(names)s.")
            % {"names": ", ".join(filter(None, studies)) or _("it has none")},
            file=files[0],
        )
    return studies[args.group]
