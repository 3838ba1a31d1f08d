"""`evalhub update`"""

import argparse
from dataclasses import asdict
from pathlib import Path

from annotations.campaigns.selectors import campaign_named
from annotations.collection.extensions import read_other_files
from annotations.collection.setup.records import from_files
from annotations.collection.setup.update import spec_for, update_campaign
from evalhub.commands.console import print_json, progress_lines, warn
from evalhub.formats.campaign_file import read_campaign_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("slug", metavar="SLUG")
    parser.add_argument("file", type=Path, metavar="FILE.yaml")
    parser.add_argument("--dry-run", action="store_true", help="say what would change")
    parser.add_argument("--json", action="store_true")


def run(args: argparse.Namespace) -> None:
    campaign = campaign_named(args.slug)
    spec = spec_for(campaign, read_campaign_file(args.file))
    records = from_files(spec, args.file.parent)
    effect = update_campaign(
        campaign, spec, records, dry_run=args.dry_run, progress=progress_lines()
    )
    if not args.dry_run:
        effect.warnings += read_other_files(campaign, args.file.parent)
    for warning in effect.warnings:
        warn(warning)
    if args.json:
        print_json(asdict(effect))
    else:
        print("\n".join(effect.lines(by_key=True) + ["Nothing was stored."] * args.dry_run))
