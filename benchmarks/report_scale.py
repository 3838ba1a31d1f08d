"""The speed and memory of `evalhub analyze` on simulated data, beside release 0.1.0 and Evalica.

    python -m benchmarks.report_scale PATH/TO/0.1.0 [--evalica FOLDER] [--all]

Every run is a process of its own, with this Python. A small file is timed with the command's
start-up. A large one is timed from the CSV file to the HTML page, after a small one has loaded the
imports, which would blur the ratios.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd

HERE = Path(__file__).resolve().parent.parent
SYSTEMS, RATERS_PER_ITEM, MODELS = 10, 2, 100
STARTS = 5

# Each defines `job(path)`. The command is run as its own process runs it, through `sys.argv`.
EVALHUB = """
from evalhub.cli import main
def job(path):
    sys.argv = ["evalhub", "analyze", path, "--out", path + ".html"]
    assert not main()
"""
EVALICA = """
import pandas as pd
from evalica import Winner, bootstrap, bradley_terry
def job(path):
    rows = pd.read_csv(path)
    winners = rows["winner"].map({"model_a": Winner.X, "model_b": Winner.Y, "tie": Winner.Draw})
    sides = rows["model_a"], rows["model_b"]
    bootstrap(bradley_terry, *sides, winners, n_resamples=100, bootstrap_method="percentile")
"""
TIMED = """
import contextlib, io, json, resource, sys, time
{job}
small, large = sys.argv[1:]
with contextlib.redirect_stdout(io.StringIO()):
    job(small)
    print("begun", file=sys.stderr, flush=True)
    cpu, clock = time.process_time(), time.monotonic()
    job(large)
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
print(json.dumps([time.process_time() - cpu, time.monotonic() - clock, peak]))
"""


@dataclass(frozen=True)
class Run:
    cpu: float
    clock: float
    megabytes: float
    silence: float
    """The longest time on the clock without a line on standard error."""


def write_judgments(path: Path, judgments: int, raters: int) -> Path:
    """Each rater of an item judges all its systems, with a harshness and a taste of their own."""
    rng = np.random.default_rng(1)
    items = judgments // (SYSTEMS * RATERS_PER_ITEM)
    item, turn, system = np.indices((items, RATERS_PER_ITEM, SYSTEMS)).reshape(3, -1)
    first, step = rng.integers(raters, size=items), rng.integers(1, raters, size=items)
    rater = (first[item] + turn * step[item]) % raters
    score = (
        55
        + system
        + rng.normal(0, 8, items)[item]
        + rng.normal(0, 6, (items, SYSTEMS))[item, system]
        + rng.normal(0, 8, raters)[rater]
        + rng.normal(0, 2, (raters, SYSTEMS))[rater, system]
        + rng.normal(0, 10, len(item))
    )
    score = score.clip(0, 100).round().astype(int)
    rows = {"item": item, "system": system, "rater": rater, "score": score}
    pd.DataFrame(rows | {"domain": item % 4}).to_csv(path, index=False)
    return path


def write_battles(path: Path, battles: int) -> Path:
    """As in a public arena, each prompt is new, and most of the judges vote once or twice."""
    rng = np.random.default_rng(1)
    strengths, first = rng.normal(0, 0.7, MODELS), rng.integers(MODELS, size=battles)
    second = (first + rng.integers(1, MODELS, size=battles)) % MODELS
    zeal = rng.pareto(1.5, battles * 2 // 3) + 0.2
    judge = rng.choice(len(zeal), battles, p=zeal / zeal.sum())
    wins = rng.random(battles) < 1 / (1 + np.exp(strengths[second] - strengths[first]))
    rows = {
        "question_id": np.arange(battles),
        "model_a": [f"m{model}" for model in first],
        "model_b": [f"m{model}" for model in second],
        "winner": np.where(rng.random(battles) < 0.2, "tie", np.where(wins, "model_a", "model_b")),
        "judge": [f"u{one}" for one in judge],
    }
    pd.DataFrame(rows).to_csv(path, index=False)
    return path


def _within(folder: Path) -> dict:
    """As in an installed package, compiled modules are kept."""
    kept = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    return {"cwd": folder, "env": kept | {"PYTHONPATH": str(folder)}, "encoding": "utf-8"}


def timed(folder: Path, job: str, small: Path, large: Path) -> Run:
    command = [sys.executable, "-c", TIMED.format(job=job), str(small), str(large)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, **pipes, **_within(folder)) as process:
        said = [(line, time.monotonic()) for line in process.stderr]
        printed = process.stdout.read()
    if process.returncode:
        raise SystemExit("".join(line for line, _when in said))
    begun = [line for line, _when in said].index("begun\n")
    gaps = [later - earlier for (_one, earlier), (_next, later) in pairwise(said[begun:])]
    return Run(*json.loads(printed), max(gaps, default=0))


def start_up(folder: Path, path: Path) -> float:
    """The CPU seconds of the whole command."""

    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before, command = spent(), [sys.executable, "-m", "evalhub", "analyze", str(path)]
    subprocess.run(command, capture_output=True, check=True, **_within(folder))
    return spent() - before


def show(job: str, ours: Run, name: str = "", other: Run | None = None) -> None:
    cells = [f"{ours.cpu:.1f}", f"{ours.clock:.1f}", f"{ours.megabytes:.0f}", f"{ours.silence:.1f}"]
    if other:
        cells.append(
            f"{name}: {other.cpu:.1f} CPU s, {other.clock:.1f} s, {other.megabytes:.0f} MB"
        )
        cells.append(
            f"{other.cpu / ours.cpu:.2f} in CPU, {other.clock / ours.clock:.2f} on the clock"
        )
    print("| " + " | ".join([job, *cells, "", ""][:7]) + " |", flush=True)


def compare(release: Path, evalica: Path | None, everything: bool, scratch: Path) -> None:
    small = write_judgments(scratch / "small.csv", 300, 5)
    # The first round compiles the modules.
    rounds = [(start_up(HERE, small), start_up(release, small)) for _round in range(STARTS + 1)][1:]
    ours, theirs = map(median, zip(*rounds, strict=True))
    print("| Job | CPU s | Clock s | Peak MB | Longest silence, s | Beside | Times as fast |")
    print("|---|--:|--:|--:|--:|---|---|")
    beside = f"0.1.0: {theirs:.2f} CPU s | {theirs / ours:.2f} in CPU"
    print(f"| 300 judgments, with start-up | {ours:.2f} | | | | {beside} |")

    crowd = write_judgments(scratch / "crowd.csv", 50_000, 2000)
    scores = timed(HERE, EVALHUB, small, crowd)
    show("50,000 judgments, 2,000 raters", scores, "0.1.0", timed(release, EVALHUB, small, crowd))
    more = write_judgments(scratch / "more.csv", 500_000, 2000)
    tenfold = timed(HERE, EVALHUB, small, more)
    former = timed(release, EVALHUB, small, more) if everything else None
    show("500,000 judgments, 2,000 raters", tenfold, "0.1.0", former)

    few = write_battles(scratch / "few.csv", 1000)
    tenth = timed(HERE, EVALHUB, small, write_battles(scratch / "tenth.csv", 10_000))
    show(f"10,000 battles, {MODELS} models", tenth)
    arena = write_battles(scratch / "arena.csv", 100_000)
    job = f"100,000 battles, {MODELS} models, {pd.read_csv(arena)['judge'].nunique():,} judges"
    battles = timed(HERE, EVALHUB, small, arena)
    show(job, battles, "Evalica", evalica and timed(evalica, EVALICA, few, arena))
    if everything:
        show(job, battles, "0.1.0", timed(release, EVALHUB, small, arena))
    print(
        f"\nTen times the rows take {tenfold.cpu / scores.cpu:.1f} times as long for judgments,"
        f" and {battles.cpu / tenth.cpu:.1f} times for battles."
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("release", type=Path, help="the folder of an unpacked release 0.1.0")
    parser.add_argument(
        "--evalica",
        type=Path,
        metavar="FOLDER",
        help="filled by `pip install --no-deps --target FOLDER evalica`",
    )
    parser.add_argument(
        "--all", action="store_true", help="also 0.1.0's two runs that take minutes"
    )
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        evalica = args.evalica and args.evalica.resolve()
        compare(args.release.resolve(), evalica, args.all, Path(scratch))


if __name__ == "__main__":
    main()
