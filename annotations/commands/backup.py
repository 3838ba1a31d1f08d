"""`evalhub backup`"""

import argparse
from pathlib import Path

from annotations.commands.archive import write_archive
from evalhub.commands.console import progress_lines


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE")


def run(args: argparse.Namespace) -> None:
    write_archive(args.file, progress_lines())
    print(f"Wrote {args.file}. It holds annotators' links and the secret key: keep it private.")
