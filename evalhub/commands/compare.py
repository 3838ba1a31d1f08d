"""`evalhub compare --url`: a gate for continuous integration, against a running server."""

import argparse
import os
from dataclasses import asdict

from evalhub.client import Client, ServerError
from evalhub.commands.console import print_json
from evalhub.core.i18n import _
from evalhub.errors import InputError
from evalhub.report.gate import EXIT_CODES, Gate


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Exits 0 if NEW is shown to be no worse, 1 if worse, and 3 if undecided."
    parser.add_argument("slug", metavar="SLUG")
    parser.add_argument("new", metavar="NEW")
    parser.add_argument("baseline", metavar="BASELINE")
    parser.add_argument(
        "--margin",
        type=float,
        default=0.0,
        metavar="M",
        help="how far NEW may trail on the scale; for comparisons, 0.05 means winning 45%%",
    )
    parser.add_argument("--criterion", metavar="NAME", help="which one counts (default: the first)")
    parser.add_argument("--url", help="ask this server, with the token in EVALHUB_TOKEN")
    parser.add_argument("--json", action="store_true")


def run(args: argparse.Namespace) -> int:
    if not (token := os.environ.get("EVALHUB_TOKEN")):
        raise InputError(_("Set EVALHUB_TOKEN to an API token, which you can make under Account."))
    try:
        with Client(args.url, token) as client:
            campaign = client.campaign(args.slug)
            gate = campaign.compare(args.new, args.baseline, args.margin, args.criterion)
    except ServerError as error:
        raise InputError(str(error)) from None
    return announce(gate, args)


def announce(gate: Gate, args: argparse.Namespace) -> int:
    """Print the verdict, and give the exit code."""
    if args.json:
        print_json(asdict(gate))
    else:
        print(gate.answer)
        if gate.human_items:
            message = _("To decide it, have people judge about %(items)s items.")
            print(message % {"items": gate.human_items})
    return EXIT_CODES[gate.outcome]
