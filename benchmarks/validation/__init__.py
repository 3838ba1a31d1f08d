"""Published figures beside ours. Each module here has `rows(data) -> Iterable[Row]`."""

import contextlib
import io
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evalhub.cli import main


@dataclass(frozen=True)
class Row:
    data_set: str
    figure: str
    source: str
    """Who gave the expected value: a paper, an official file or a tool."""
    expected: float | str | None
    """None where there is no outside reference."""
    ours: float | str
    digits: int = 4
    tolerance: float | None = None
    """By default, half a unit in the last of `digits` decimals."""

    @property
    def agrees(self) -> bool:
        if self.expected is None:
            return True
        if isinstance(self.expected, str) or isinstance(self.ours, str):
            return self.expected == self.ours
        allowed = 0.5 * 10**-self.digits if self.tolerance is None else self.tolerance
        return abs(self.ours - self.expected) <= allowed + 1e-12


def expected(folder: Path) -> dict[str, Any]:
    return json.loads((folder / "expected.json").read_text(encoding="utf-8"))


def command_json(*arguments: object) -> Any:
    """What `evalhub ARGUMENTS --json` prints."""
    with contextlib.redirect_stdout(io.StringIO()) as out:
        code = main([*map(str, arguments), "--json"])
    if code:
        raise RuntimeError(f"evalhub {arguments[0]} exited with {code}")
    return json.loads(out.getvalue())
