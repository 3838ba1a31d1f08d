"""What commands share: results go to standard output, progress to standard error."""

import json
import sys
import time
from typing import Any

from evalhub.core.progress import Progress


def print_json(value: Any) -> None:
    print(json.dumps(value, ensure_ascii=False, indent=2, allow_nan=False))


def warn(message: str) -> None:
    print(f"warning: {message}", file=sys.stderr)


def progress_lines(every_seconds: float = 2.0) -> Progress:
    """Report progress now and then, so that a short run stays silent."""
    last = time.monotonic()

    def show(stage: str, done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last >= every_seconds:
            last = time.monotonic()
            count = f"{done:,} of {total:,}" if total else f"{done:,}"
            print(f"{stage}: {count}", file=sys.stderr, flush=True)

    return show
