"""The texts of a campaign, as they are read from files and as one screen shows them."""

from dataclasses import dataclass, field
from typing import Any, Literal

# Before Python 3.12, pydantic can check only this one.
from typing_extensions import TypedDict


class Turn(TypedDict):
    """Text shown around an output: a dialogue's turn, or a neighbouring segment of a document.

    `role` is `user` or `assistant` for a turn, `before` or `after` for a segment, and `context`
    for plain text. Only segments have a `source`.
    """

    role: str
    text: str
    source: str


class Media(TypedDict):
    """A file shown with an item. `location` is a path when read, and a URL when shown."""

    kind: Literal["image", "audio", "video"]
    location: str


@dataclass(slots=True)
class OutputRecord:
    system: str
    text: str
    context: list[Turn] = field(default_factory=list)
    """What differs by system, such as the neighbouring segments of its document."""
    media: list[Media] = field(default_factory=list)
    logprob: float | None = None
    tags: dict[str, str] = field(default_factory=dict)
    material: dict[str, Any] = field(default_factory=dict)
    """What questions draw on, such as suggested `spans` or a whole `conversation`."""
    scores: dict[str, float] = field(default_factory=dict)
    """Those that its log gave it, by metric."""


@dataclass(slots=True)
class ItemRecord:
    """One input and every system's output for it.

    Segments of a document and turns of a logged dialogue are items that share a `document`, and
    follow each other in reading order. So are the trials of one task.
    """

    key: str
    outputs: list[OutputRecord]
    source: str = ""
    references: list[str] = field(default_factory=list)
    context: list[Turn] = field(default_factory=list)
    document: str = ""
    media: list[Media] = field(default_factory=list)
    tags: dict[str, str] = field(default_factory=dict)
    material: dict[str, Any] = field(default_factory=dict)
    """What questions draw on: `facts`, `questions`, `content_units`, `goal`, `opening`."""


@dataclass(slots=True)
class ShownOutput:
    key: str
    """`a`, `b`, … in display order: all that the annotator learns of its identity."""
    text: str
    media: list[Media] = field(default_factory=list)
    material: dict[str, Any] = field(default_factory=dict)


@dataclass(slots=True)
class Screen:
    """What one task is about. It names no system, but may hold answer keys in `material`."""

    outputs: list[ShownOutput]
    source: str = ""
    reference: str | None = None
    context: list[Turn] = field(default_factory=list)
    media: list[Media] = field(default_factory=list)
    material: dict[str, Any] = field(default_factory=dict)
    columns: list[str] = field(default_factory=list)
    """On a document's screen, the key of the output in each column, or "" for none."""
    ends_document: bool = False
