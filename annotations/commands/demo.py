"""`evalhub demo`: the server, with campaigns to try."""

import argparse
from pathlib import Path

from annotations.accounts.services import first_owner
from annotations.campaigns.models import Campaign
from annotations.campaigns.selectors import imported_campaigns
from annotations.collection.links import join_url
from annotations.collection.setup.create import create_campaigns
from annotations.commands.finished_example import FINISHED_NAME, create_finished_example
from annotations.commands.serve import add_arguments, serve
from evalhub.core.paths import EXAMPLES
from evalhub.formats.campaign_file import CampaignFile
from evalhub.formats.campaign_reading import read_campaign_file
from evalhub.protocols import DEMO_PRESETS, example_path

__all__ = ["add_arguments", "run"]

DOCUMENTS = EXAMPLES / "data" / "de-en" / "documents.yaml"


def run(args: argparse.Namespace) -> None:
    specs = [read_campaign_file(example_path(name))[0] for name in DEMO_PRESETS]
    if not imported_campaigns().filter(title=FINISHED_NAME).exists():
        create_finished_example()
    campaigns = {spec.build_protocol().name: _campaign(spec, EXAMPLES) for spec in specs}
    campaigns["whole documents"] = _campaign(read_campaign_file(DOCUMENTS)[0], DOCUMENTS.parent)

    def links() -> list[str]:
        lines = [f"  {name:18} {join_url(one)}" for name, one in campaigns.items()]
        return ["", "Annotators: open one of these", *lines]

    serve(args, links)


def _campaign(spec: CampaignFile, folder: Path) -> Campaign:
    existing = imported_campaigns().filter(title=spec.name).first()
    return existing or create_campaigns([spec], folder, first_owner())[0]
