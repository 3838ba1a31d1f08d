"""`evalhub report`"""

import argparse
from pathlib import Path

from annotations.analysis.reports import current_report
from annotations.campaigns.selectors import campaign_named
from evalhub.commands.console import print_json, progress_lines
from evalhub.report.model import Report
from evalhub.report.render import render, write_report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("slug", metavar="SLUG")
    parser.add_argument("--json", action="store_true")
    parser.add_argument(
        "--out", type=Path, metavar="FILE", help=".html, .json, .txt, .tex, .svg or .pdf"
    )


def run(args: argparse.Namespace) -> None:
    data = current_report(campaign_named(args.slug), progress_lines())
    if args.out:
        write_report(Report.from_dict(data), args.out)
    if args.json:
        print_json(data)
    elif not args.out:
        print(render(Report.from_dict(data), "txt").decode())
