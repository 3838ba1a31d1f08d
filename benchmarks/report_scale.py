"""Time and memory of a whole report, from a CSV file of simulated judgments to the HTML page.

Run `python -m benchmarks.report_scale`. Each size runs in a process of its own, so that its peak
memory is its own. Imports are loaded before the clock starts, as they would flatter the ratios.
"""

import argparse
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd

from evalhub import analyze
from evalhub.report.render import render

SYSTEMS, RATERS_PER_ITEM = 10, 2
SIZES = ((100_000, 200), (1_000_000, 200), (100_000, 2000))
SCALES = ("slider", "likert")


def write_judgments(path: Path, judgments: int, raters: int, scale: str) -> None:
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
    score = score.clip(0, 100) if scale == "slider" else (score / 18).clip(1, 5)
    rows = {"item": item, "system": system, "rater": rater, "score": score.round().astype(int)}
    pd.DataFrame(rows | {"domain": item % 4}).to_csv(path, index=False)


def measure(folder: Path, judgments: int, raters: int, scale: str) -> tuple[float, float]:
    """CPU seconds, and the peak memory in GB."""
    path = folder / "judgments.csv"
    write_judgments(path, 400, 10, scale)
    render(analyze(path), "html")
    write_judgments(path, judgments, raters, scale)
    start = time.process_time()
    report = analyze(path)
    render(report, "html")
    seconds = time.process_time() - start
    assert report.design["n"] == judgments
    # Raters are drawn at random, so a few of a large pool get no item.
    assert len(report.raters) > 0.98 * raters
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", action="append", choices=SCALES)
    print(
        "| Scale | Judgments | Raters | CPU seconds | Ratio | Peak GB |\n|---|--:|--:|--:|--:|--:|"
    )
    pool = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)
    with pool, tempfile.TemporaryDirectory() as folder:
        for scale in parser.parse_args().scale or SCALES:
            base = None
            for judgments, raters in SIZES:
                seconds, peak = pool.submit(
                    measure, Path(folder), judgments, raters, scale
                ).result()
                base = base or seconds
                figures = f"{seconds:.1f} | {seconds / base:.1f} | {peak:.2f}"
                print(f"| {scale} | {judgments:,} | {raters:,} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
