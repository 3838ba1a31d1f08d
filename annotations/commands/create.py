"""`evalhub create`"""

import argparse
from dataclasses import asdict
from pathlib import Path
from typing import Any

from annotations.accounts.services import first_owner
from annotations.campaigns.models import Campaign
from annotations.collection.annotators import invite
from annotations.collection.extensions import EXTENSIONS
from annotations.collection.links import join_url, personal_url
from annotations.collection.models import Annotator
from annotations.collection.series_links import series_links
from annotations.collection.setup.create import create_campaigns, size_of
from annotations.crowd.config import panel_of
from evalhub.commands.console import print_json, progress_lines, warn
from evalhub.errors import InputError
from evalhub.formats.campaign_keys import in_campaign_terms
from evalhub.formats.campaign_reading import read_campaign_file
from evalhub.formats.items import study_files
from evalhub.formats.release_folder import campaign_file_of

MOST_ANNOTATORS = 10_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE.yaml", help="or a release, to repeat it")
    parser.add_argument(
        "--annotators", type=int, default=0, metavar="N", help="make N personal links"
    )
    parser.add_argument(
        "--dry-run", action="store_true", help="print tasks and hours; store nothing"
    )
    parser.add_argument("--json", action="store_true")


@in_campaign_terms()
def run(args: argparse.Namespace) -> None:
    with campaign_file_of(args.file) as file:
        _create(file, args)


def _create(file: Path, args: argparse.Namespace) -> None:
    if not 0 <= args.annotators <= MOST_ANNOTATORS:
        raise InputError(f"--annotators must be between 0 and {MOST_ANNOTATORS}.")
    shared: dict[str, str] = {}
    specs, folder = read_campaign_file(file), file.parent
    if args.dry_run:
        sizes = [(spec.name, size_of(spec, folder, progress=progress_lines())) for spec in specs]
        results = [{"name": name, **asdict(size)} for name, size in sizes]
        lines = [f"{name}: {size.sentence()}" for name, size in sizes] + ["Nothing was stored."]
    else:
        campaigns = create_campaigns(specs, folder, first_owner(), progress=progress_lines())
        results = [_links(campaign, args.annotators) for campaign in campaigns]
        lines = [line for pair in zip(campaigns, results, strict=True) for line in _lines(*pair)]
        if shared := series_links(Annotator.objects.filter(campaign__in=campaigns).order_by("pk")):
            lines += ["One link for all of someone's language pairs:"]
            lines += [f"  {name}: {url}" for name, url in shared.items()]
    readings = []
    for spec, result in zip(specs, results, strict=True):
        tables = study_files(spec, folder).tables
        result["mappings"] = {table.file.name: table.mapping.to_dict() for table in tables}
        readings += [table.sentence() for table in tables]
        for warning in result["warnings"]:
            warn(warning)
    if args.json:
        series = {"campaigns": results, "series_links": shared} if len(results) > 1 else {}
        print_json(results[0] | series)
    else:
        print(*dict.fromkeys(readings), *lines, sep="\n")


def _links(campaign: Campaign, unnamed: int) -> dict[str, Any]:
    return {
        "campaign": campaign.slug,
        "join_url": join_url(campaign),
        "annotators": [
            {"name": annotator.name, "url": personal_url(annotator), "token": annotator.token}
            for annotator in invite(campaign, list(campaign.spec.annotators), unnamed)
        ],
        "teams": [team for extension in EXTENSIONS for team in extension.team_links(campaign)],
        "warnings": campaign.warnings,
    }


def _lines(campaign: Campaign, result: dict[str, Any]) -> list[str]:
    panel, link = panel_of(campaign), result["join_url"]
    return [
        f"The campaign {result['campaign']} is open. Its links work while `evalhub serve` runs.",
        *(f"  the team {team['name']}: {team['url']}" for team in result["teams"]),
        f"  for the panel: {panel.service.link(link)}" if panel else f"  anyone: {link}",
        *(f"  {annotator['name']}: {annotator['url']}" for annotator in result["annotators"]),
    ]
