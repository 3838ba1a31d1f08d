"""`evalhub export`"""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

from annotations.analysis.exports import export_judgments, export_table
from annotations.analysis.scoring.services import renew_metrics
from annotations.campaigns.models import Campaign
from annotations.campaigns.selectors import campaigns_named
from annotations.campaigns.services import log
from annotations.collection.throttle import lower_priority_beside_crowd
from annotations.series.files import series_files, write_folder, write_zip
from annotations.studio.downloads import EXPORTS
from evalhub.commands.console import progress_lines
from evalhub.errors import InputError
from evalhub.formats.export import JUDGMENT_FORMATS, TABLE_FORMATS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("slug", metavar="SLUG", help="a campaign, or a series of language pairs")
    parser.add_argument("--what", choices=list(EXPORTS), default="judgments")
    parser.add_argument(
        "--format", choices=JUDGMENT_FORMATS, help="by default, as the name of --out ends"
    )
    parser.add_argument(
        "--criterion", default="", metavar="NAME", help="what preferences go by (default the first)"
    )
    parser.add_argument("--all", action="store_true", help="add superseded and surplus answers")
    parser.add_argument("--panel-ids", action="store_true", help="add each rater's id at the panel")
    parser.add_argument("--out", type=Path, metavar="FILE", help="for a series, a folder or a zip")


def _format_for(what: str, out: Path | None) -> str:
    if out and (suffix := out.suffix.lower().removeprefix(".")) in TABLE_FORMATS:
        return suffix
    return "jsonl" if what == "preferences" else "csv"


def run(args: argparse.Namespace) -> None:
    lower_priority_beside_crowd()
    campaigns = campaigns_named(args.slug)
    format = args.format or _format_for(args.what, args.out)
    if campaigns[0].slug != args.slug:
        _export_series(campaigns, format, args)
        return
    chunks = _export(campaigns[0], format, args)
    if args.out:
        with args.out.open("wb") as file:
            file.writelines(chunks)
    else:
        sys.stdout.buffer.writelines(chunks)


def _export_series(campaigns: list[Campaign], format: str, args: argparse.Namespace) -> None:
    is_zip = args.out and args.out.suffix.lower() == ".zip"
    if not (args.out and (is_zip or args.out.is_dir() or not args.out.suffix)):
        raise InputError("Each language pair gets a file. Give --out a folder, or a .zip.")
    files = series_files(campaigns, args.what, format, lambda one: _export(one, format, args))
    (write_zip if is_zip else write_folder)(files, args.out)


def _export(campaign: Campaign, format: str, args: argparse.Namespace) -> Iterator[bytes]:
    mark, progress = args.out is not None, progress_lines()
    if args.what != "judgments":
        chunks = export_table(
            campaign, args.what, format, criterion=args.criterion, mark=mark, progress=progress
        )
    else:
        renew_metrics(campaign, progress)
        chunks = export_judgments(
            campaign,
            format,
            everything=args.all,
            panel_ids=args.panel_ids,
            mark=mark,
            progress=progress,
        )
    log(campaign, None, EXPORTS[args.what], format)
    return chunks
