"""`evalhub plan`: how large a study must be, or what a budget can show."""

import argparse
from dataclasses import fields
from pathlib import Path

from evalhub.commands.console import print_json
from evalhub.commands.past_judgments import add_reading_arguments, read_study
from evalhub.core.i18n import _
from evalhub.planning.assumptions import Assumptions, defaults
from evalhub.planning.sizing import PlanRequest, plan
from evalhub.protocols import DEFAULT_PRESET, load_protocol
from evalhub.report.planning.layout import plan_blocks
from evalhub.report.planning.pilot import assumptions_from
from evalhub.report.planning.render import check_destination, write_blocks
from evalhub.report.render.text import as_text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Example: evalhub plan --protocol direct_assessment --systems 3 --difference 5"
    aim = parser.add_argument_group("what to plan for (give one)")
    aim.add_argument(
        "--difference",
        type=float,
        metavar="D",
        help="on the protocol's scale; for comparisons, 0.1 means winning 60%%",
    )
    aim.add_argument("--budget", type=int, metavar="N", help="in judgments")
    aim.add_argument("--money", type=float, metavar="SUM", help="in the hourly rate's currency")
    study = parser.add_argument_group("the study")
    for name, kind, meaning in (
        ("power", float, "the chance of showing the difference (default %(default)s)"),
        ("systems", int, "how many are compared (default %(default)s)"),
        ("raters_per_item", int, "for each screen (default %(default)s)"),
        ("raters", int, "in all (default: as many as the plan finds useful)"),
        ("hourly_rate", float, "pay, with any panel's fee (default %(default)s)"),
        ("seconds", float, "for one judgment (default: the pilot's, or the protocol's)"),
        ("control_share", float, "of tasks; 0.2 for `controls: standard` (default %(default)s)"),
        ("judge_correlation", float, "of a model judge with people, to size people's part"),
        ("judge_items", int, "how many items that judge gets (default: very many)"),
    ):
        flag = f"--{name.replace('_', '-')}"
        study.add_argument(
            flag, type=kind, default=getattr(PlanRequest, name), metavar="N", help=meaning
        )
    parser.add_argument(
        "--pilot",
        action="append",
        type=Path,
        metavar="FILE",
        help="judgments to take the variances from, such as a campaign's export",
    )
    add_reading_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print the plan as JSON")
    parser.add_argument("--out", type=Path, metavar="FILE", help="the curve: .html, .svg or .pdf")


def run(args: argparse.Namespace) -> None:
    if args.out:
        check_destination(args.out)
    wishes = PlanRequest(**{field.name: getattr(args, field.name) for field in fields(PlanRequest)})
    found = plan(_assumptions(args), wishes)
    blocks = plan_blocks(found)
    if args.out:
        write_blocks(blocks, _("Study plan"), args.out)
    if args.json:
        print_json(found.to_dict())
    else:
        print(as_text(blocks, full=True), end="")


def _assumptions(args: argparse.Namespace) -> Assumptions:
    if args.pilot:
        return assumptions_from(read_study(args.pilot, args), args.criterion)
    protocol = load_protocol(args.protocol or DEFAULT_PRESET)
    return defaults(protocol, args.systems, args.criterion)
