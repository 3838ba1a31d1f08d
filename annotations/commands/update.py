"""`evalhub update`"""

import argparse
from dataclasses import asdict
from pathlib import Path

from annotations.campaigns.selectors import campaign_named
from annotations.collection.setup.edits import Conflict
from annotations.collection.setup.update import interruption, match_file
from evalhub.commands.console import print_json, progress_lines, warn
from evalhub.errors import InputError
from evalhub.formats.campaign_keys import in_campaign_terms
from evalhub.formats.campaign_reading import read_campaign_file
from evalhub.formats.items import study_files


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("slug", metavar="SLUG")
    parser.add_argument("file", type=Path, metavar="FILE.yaml")
    parser.add_argument("--dry-run", action="store_true", help="say what would change")
    parser.add_argument(
        "--force",
        action="store_true",
        help="let the file win where the browser or the API has set something else",
    )
    parser.add_argument("--json", action="store_true")


@in_campaign_terms()
def run(args: argparse.Namespace) -> None:
    campaign = campaign_named(args.slug)
    specs, how = read_campaign_file(args.file), {"force": args.force, "dry_run": args.dry_run}
    try:
        effect = match_file(campaign, specs, args.file.parent, progress=progress_lines(), **how)
    except Conflict as conflict:
        raise InputError(f"{conflict} With --force, it wins.") from None
    except BaseException:
        if not args.dry_run and (note := interruption(campaign)):
            warn(note)
        raise
    for warning in effect.warnings:
        warn(warning)
    if args.json:
        print_json(asdict(effect))
        return
    own = (spec for spec in specs if len(specs) == 1 or spec.pair == campaign.spec.pair)
    for table in study_files(next(own), args.file.parent).tables:
        print(table.sentence())
    print("\n".join(effect.lines(by_key=True)))
    for key, lines in effect.text_changes.items():
        print(f"\n{key}:", *lines, sep="\n  ")
    if args.dry_run:
        print("Nothing was stored.")
