"""`evalhub simulate`: replay the campaigns' allocator on past judgments."""

import argparse
from dataclasses import asdict
from pathlib import Path

from evalhub.commands.console import print_json, progress_lines
from evalhub.commands.past_judgments import add_reading_arguments, read_study
from evalhub.core.i18n import _
from evalhub.errors import InputError
from evalhub.planning.allocation import GOALS
from evalhub.planning.pools import PairPool
from evalhub.planning.replay import REPLAYS, replay
from evalhub.report.planning.layout import replay_blocks
from evalhub.report.planning.pilot import pool_from
from evalhub.report.planning.render import check_destination, write_blocks
from evalhub.report.render.text import as_text

_FEWEST_REPLAYS = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="past judgments")
    parser.add_argument("--goal", choices=GOALS, required=True, help="what the study is to find")
    parser.add_argument(
        "--without",
        action="append",
        default=[],
        metavar="SYSTEM",
        help="leave a system out, such as a human translation",
    )
    add_reading_arguments(parser)
    parser.add_argument(
        "--replays", type=int, default=REPLAYS, metavar="N", help="(default %(default)s)"
    )
    parser.add_argument("--seed", type=int, default=1, help="(default %(default)s)")
    parser.add_argument(
        "--ingredients", action="store_true", help="also replay the steps between the two designs"
    )
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument("--out", type=Path, metavar="FILE", help="the plot: .html, .svg or .pdf")


def run(args: argparse.Namespace) -> None:
    if args.replays < _FEWEST_REPLAYS or args.seed < 0:
        raise InputError(
            _("Use at least %(n)s replays, and a seed of 0 or more.") % {"n": _FEWEST_REPLAYS}
        )
    if args.out:
        check_destination(args.out)
    pool, systems = pool_from(read_study(args.files, args), args.criterion, args.without)
    found = replay(
        pool,
        args.goal,
        replays=args.replays,
        seed=args.seed,
        ingredients=args.ingredients,
        progress=progress_lines(),
    )
    blocks = replay_blocks(
        found, args.goal, "comparison" if isinstance(pool, PairPool) else "judgment"
    )
    if args.out:
        write_blocks(blocks, _("Replay"), args.out)
    if not args.json:
        print(as_text(blocks, full=True), end="")
        return
    ratio = found.ratios["adaptive"]
    unreached = _("The adaptive design did not reach the baseline's accuracy on this file.")
    print_json(
        {
            "goal": args.goal,
            "budget_ratio": ratio.value,
            "low": ratio.low,
            "high": ratio.high,
            "reason": unreached if ratio.value is None else None,
            "systems": systems,
            "judgments": pool.size,
            "replays": args.replays,
            "seed": args.seed,
        }
        | asdict(found)
    )
