"""`evalhub analyze`: the report on a file of judgments."""

import argparse
import sys
from pathlib import Path

from evalhub.commands.console import print_json, progress_lines, warn
from evalhub.commands.judgment_files import add_reading_arguments, read_files, studies_of
from evalhub.core.i18n import _
from evalhub.errors import InputError
from evalhub.formats.export import write_table
from evalhub.report.analysis import METHODS, combined_gold, combined_report, with_gold
from evalhub.report.gold import GOLD_METHODS
from evalhub.report.model import Report
from evalhub.report.render.formats import format_of, render_text, write_report

_GOLD_FORMATS = {".csv": "csv", ".jsonl": "jsonl"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="+",
        type=Path,
        metavar="FILE",
        help="judgments, in any layout of docs/reference/judgment-files.md",
    )
    reading = add_reading_arguments(parser)
    reading.add_argument(
        "--show-mapping", action="store_true", help="print how the files would be read, and stop"
    )
    reading.add_argument(
        "--scores",
        action="append",
        default=[],
        type=Path,
        metavar="FILE",
        help="automatic scores by item and system",
    )
    reading.add_argument(
        "--control-variate",
        metavar="NAME",
        help="combine people with this judge or metric, which scored unjudged items too",
    )
    reading.add_argument(
        "--truth", type=Path, metavar="FILE", help="known answers to some items, to anchor the gold"
    )
    method = parser.add_argument_group("method")
    method.add_argument(
        "--method",
        choices=METHODS,
        default="default",
        help="wmt follows WMT's recipe for the protocol",
    )
    method.add_argument(
        "--gold", choices=GOLD_METHODS, default="auto", help="how judgments become one gold value"
    )
    method.add_argument(
        "--seed", type=int, help="for the methods that draw random numbers (default 1)"
    )
    output = parser.add_argument_group("output")
    output.add_argument("--json", action="store_true", help="print the report as JSON")
    output.add_argument(
        "--full",
        action="store_true",
        help="also print pairs, heat map, disputed items and every rater",
    )
    output.add_argument(
        "--out",
        action="append",
        default=[],
        type=Path,
        metavar="FILE",
        help="write .html, .json, .txt, .tex, .svg or .pdf; may repeat",
    )
    output.add_argument(
        "--gold-out", type=Path, metavar="FILE", help="write the gold as .csv or .jsonl"
    )


def run(args: argparse.Namespace) -> None:
    _check_destinations(args)
    progress = progress_lines()
    side_files = {
        "scores": args.scores,
        "truth": args.truth,
        "control_variate": args.control_variate,
    }
    reading = read_files(args.files, args, method=args.method, progress=progress, **side_files)
    if args.show_mapping:
        for doubt in filter(None, [*reading.found.doubts, reading.error]):
            warn(str(doubt))
        print(reading.whole_mapping.to_yaml(), end="")
        return
    studies = with_gold(studies_of(reading, args), args.gold, args.seed)
    report = combined_report(studies, progress)
    _print_warnings(report)
    if args.gold_out:
        gold = combined_gold(studies)
        format = _GOLD_FORMATS[args.gold_out.suffix.lower()]
        args.gold_out.write_bytes(
            b"".join(write_table(gold.to_dict("records"), list(gold), format))
        )
    for path in args.out:
        write_report(report, path)
    if args.json:
        print_json(report.to_dict())
    else:
        print(render_text(report, full=args.full, with_warnings=False), end="")
    for path in filter(None, [*args.out, args.gold_out]):
        print(f"Wrote {path}", file=sys.stderr)
    if not (args.json or args.full or args.out):
        print("\nFor more, add --full, or --out report.html for the charts.", file=sys.stderr)


def _check_destinations(args: argparse.Namespace) -> None:
    """Refuse before the work, not after it."""
    for path in args.out:
        format_of(path)
    if args.gold_out and args.gold_out.suffix.lower() not in _GOLD_FORMATS:
        raise InputError(
            _("Gold is written as .csv or .jsonl. Use one of these."), file=args.gold_out
        )
    inputs = {path.resolve() for path in filter(None, [*args.files, *args.scores, args.truth])}
    for path in filter(None, [*args.out, args.gold_out]):
        if path.resolve() in inputs:
            raise InputError(_("This would overwrite an input. Choose another name."), file=path)
        if not path.parent.is_dir():
            raise InputError(_("This folder does not exist. Create it first."), file=path.parent)


def _print_warnings(report: Report) -> None:
    for warning in report.warnings:
        warn(warning)
    for name, group in report.groups.items():
        for warning in group.warnings:
            if warning not in report.warnings:
                warn(f"{name}: {warning}")
