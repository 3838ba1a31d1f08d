"""`evalhub report`"""

import argparse
from pathlib import Path

from annotations.analysis.reports import current_report
from annotations.campaigns.selectors import campaigns_named
from annotations.collection.throttle import lower_priority_beside_crowd
from evalhub.commands.console import print_json, progress_lines
from evalhub.report.analysis import grouped
from evalhub.report.model import Report
from evalhub.report.render.formats import render, write_report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("slug", metavar="SLUG", help="a campaign, or a series of language pairs")
    parser.add_argument("--json", action="store_true")
    parser.add_argument(
        "--out", type=Path, metavar="FILE", help=".html, .json, .txt, .tex, .svg or .pdf"
    )


def run(args: argparse.Namespace) -> None:
    lower_priority_beside_crowd()
    campaigns = campaigns_named(args.slug)
    reports = {one.spec.pair: current_report(one, progress_lines()) for one in campaigns}
    if campaigns[0].slug == args.slug:
        [data] = reports.values()
    else:
        parts = {pair: Report.from_dict(own) for pair, own in reports.items()}
        data = grouped(parts, campaigns[0].spec.series).to_dict()
    if args.out:
        write_report(Report.from_dict(data), args.out)
    if args.json:
        print_json(data)
    elif not args.out:
        print(render(Report.from_dict(data), "txt").decode())
