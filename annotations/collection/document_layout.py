"""Where a segment's outputs stand on a document's screen."""

from collections.abc import Mapping, Sequence
from string import ascii_lowercase
from typing import NotRequired, TypedDict

PARTS = 2**16
"""A unit's `run` is the number of its lineup times this, plus its part of the document."""


class Cell(TypedDict):
    output: int | None
    """None where these systems have nothing for the segment."""
    systems: list[str]
    whole: str
    """A digest of the column's whole document, which is the same under other names."""


class Layout(TypedDict):
    """A unit's; or a task's, as it was leased and in display order."""

    columns: list[Cell]
    parts: int
    is_last: bool
    """The document's last segment carries the questions about all of it."""
    screen: NotRequired[str]
    """Shared by the tasks that are shown together."""


def lineup_of(run: int) -> int:
    return run // PARTS


def outputs_in(columns: Sequence[Cell]) -> list[int]:
    """Identical outputs are one, and are answered once."""
    return list(dict.fromkeys(cell["output"] for cell in columns if cell["output"] is not None))


def keys_of(layout: Layout, outputs: Sequence[int]) -> list[str]:
    """For each column, the key of the output that it shows, or ""."""
    keys: Mapping[int | None, str] = dict(zip(outputs, ascii_lowercase, strict=False))
    return [keys.get(cell["output"], "") for cell in layout["columns"]]
