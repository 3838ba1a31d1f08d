"""Print the figures of docs/validation.md beside the published ones; exit with 1 if any differs."""

import argparse
import pkgutil
import sys
from importlib import import_module
from pathlib import Path

from benchmarks import validation
from benchmarks.validation import Row

MODULES = [m.name for m in pkgutil.iter_modules(validation.__path__) if m.name != "__main__"]


def cells(row: Row) -> list[str]:
    def shown(value: float | str) -> str:
        return value if isinstance(value, str) else f"{value:.{row.digits}f}"

    start = [f"`{row.data_set}`", row.figure, row.source]
    if row.expected is None:
        return [*start, "none", shown(row.ours), "no outside reference"]
    verdict = "yes" if row.tolerance is None else f"within {row.tolerance:g}"
    return [*start, shown(row.expected), shown(row.ours), verdict if row.agrees else "**no**"]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.validation", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds judgments/ and texts/")
    parser.add_argument("--only", action="append", choices=MODULES, help="one module's rows")
    args = parser.parse_args()
    print("| Data | Figure | Source | Expected | Ours | Agrees |\n|---|---|---|--:|--:|---|")
    disagreements = 0
    for name in args.only or MODULES:
        for row in import_module(f"benchmarks.validation.{name}").rows(args.data):
            print(f"| {' | '.join(cells(row))} |", flush=True)
            disagreements += not row.agrees
    return 1 if disagreements else 0


if __name__ == "__main__":
    sys.exit(main())
