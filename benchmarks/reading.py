"""Time and memory for reading and writing files, at one size and at ten times that.

python -m benchmarks.reading [--rows 1000000]
"""

import argparse
import json
import multiprocessing
import random
import resource
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from evalhub.formats.campaign_reading import parse_campaign
from evalhub.formats.export import write_judgments, write_table
from evalhub.formats.items import read_items

SYSTEMS = [f"system-{number}" for number in range(10)]
WORDS = [
    "die",
    "Übersetzung",
    "klingt",
    "heute",
    "etwas",
    "schöner",
    "als",
    "gestern",
    "und",
    "bleibt",
    "doch",
    "nah",
    "am",
    "Text",
]


def text(seed: int) -> str:
    return " ".join(random.Random(seed).choices(WORDS, k=20)) + f" {seed}"


def judgments(count: int) -> Iterator[dict[str, Any]]:
    """Simulated: 200 raters, three for each output."""
    for row in range(count):
        item, system = divmod(row // 3, len(SYSTEMS))
        yield {
            "item": item,
            "system": SYSTEMS[system],
            "rater": f"rater-{(item * 3 + row % 3) % 200}",
            "criterion": "score",
            "value": row * 37 % 101,
            "kind": "real",
            "seconds": row % 997 / 10,
            "task": f"{row:022x}",
            "output": row // 3,
            "time": f"2025-01-01T10:{row // 10**6:02}:00.{row % 10**6:06}+00:00",
        }


def write_files(folder: Path, count: int) -> None:
    items = range(count // len(SYSTEMS))
    with (folder / "source.txt").open("w", encoding="utf-8") as source:
        source.writelines(f"{text(item)}\n" for item in items)
    for system in SYSTEMS:
        lines = [f"{system} {text(item)}" for item in items]
        (folder / f"{system}.txt").write_text("\n".join(lines), encoding="utf-8")
        rows = [json.dumps({"id": item, "response": line}) for item, line in enumerate(lines)]
        random.Random(system).shuffle(rows)
        (folder / f"{system}.jsonl").write_text("\n".join(rows), encoding="utf-8")
    outputs = (
        {"item": item, "system": system, "output": f"{system} {text(item)}"}
        for system in SYSTEMS
        for item in items
    )
    with (folder / "outputs.csv").open("wb") as table:
        table.writelines(write_table(outputs, ["item", "system", "output"]))
    with (folder / "judgments.csv").open("wb") as table:
        table.writelines(write_table(judgments(count), ["item", "system", "rater", "value"]))


def items_from(data: Any) -> Callable[[Path, int], Any]:
    [spec] = parse_campaign({"name": "n", "protocol": "rating", "data": data})
    return lambda folder, count: deque(read_items(spec, folder), maxlen=0)


def judgments_from(name: str) -> Callable[[Path, int], Any]:
    from evalhub.formats.judgments import read_judgments

    return lambda folder, count: read_judgments(folder / name)


def exporter() -> Callable[[Path, int], Any]:
    from evalhub.core.criteria import Criterion
    from evalhub.core.study import OBSERVATION_COLUMNS, Design

    design = Design("direct_assessment", (Criterion("score", "interval"),))

    def export(folder: Path, count: int) -> None:
        with (folder / "export.csv").open("wb") as table:
            table.writelines(write_judgments(judgments(count), OBSERVATION_COLUMNS, design))

    return export


def files(suffix: str) -> dict[str, Any]:
    return {"source": "source.txt", "systems": {name: name + suffix for name in SYSTEMS}}


JOBS = {
    "outputs in line-aligned files": lambda: items_from(files(".txt")),
    "outputs in one table": lambda: items_from("outputs.csv"),
    "outputs joined by id": lambda: items_from({"systems": files(".jsonl")["systems"]}),
    "judgments in a table": lambda: judgments_from("judgments.csv"),
    "judgments written as an export": exporter,
    "judgments read from that export": lambda: judgments_from("export.csv"),
}


def measure(name: str, folder: Path, count: int) -> tuple[float, float]:
    """CPU seconds without the imports, and the process's peak megabytes with them."""
    job = JOBS[name]()
    started = time.process_time()
    job(folder, count)
    return time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    rows = parser.parse_args().rows
    context = multiprocessing.get_context("spawn")
    results = []
    for count in (rows // 10, rows):
        with (
            tempfile.TemporaryDirectory() as folder,
            ProcessPoolExecutor(1, context, max_tasks_per_child=1) as fresh,
        ):
            fresh.submit(write_files, Path(folder), count).result()
            results.append([fresh.submit(measure, n, Path(folder), count).result() for n in JOBS])
    print(
        f"| {rows:,} | CPU seconds | Against a tenth of the rows | Peak memory |\n|---|---|---|---|"
    )
    for name, (small, _peak), (large, peak) in zip(JOBS, *results, strict=True):
        print(f"| {name} | {large:.1f} | {large / small:.1f}× | {peak:.0f} MB |")


if __name__ == "__main__":
    main()
