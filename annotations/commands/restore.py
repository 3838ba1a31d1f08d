"""`evalhub restore`"""

import argparse
from pathlib import Path

from django.contrib.auth.models import User

from annotations.campaigns.models import Campaign
from annotations.commands.archive import restore_archive
from evalhub.commands.console import progress_lines
from evalhub.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("--force", action="store_true", help="replace the data that is there")


def run(args: argparse.Namespace) -> None:
    in_use = Campaign.objects.exists() or User.objects.filter(last_login__isnull=False).exists()
    if in_use and not args.force:
        raise InputError(
            "there is data here already, which a restore would replace. Restore into an empty "
            "EVALHUB_HOME or database, or add --force."
        )
    restore_archive(args.file, progress_lines())
    print(f"Restored {args.file}. Campaigns: {Campaign.objects.count()}.")
