"""The parts of a report beyond scores, agreement and gold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module

from evalhub.progress import Progress
from evalhub.report.blocks import Block
from evalhub.report.evidence import Evidence
from evalhub.report.model import Report


def _nothing(*_arguments: object) -> Sequence:
    return ()


@dataclass(frozen=True)
class Extension:
    """Adds data to a report, and later shows it, working from the report alone."""

    extend: Callable[[Report, Evidence, Progress], None]
    """Changes the report in place, once rankings, agreement and raters are in it."""
    criterion_blocks: Callable[[Report, str], Sequence[Block]] = _nothing
    """Shown under the named criterion's ranking."""
    study_blocks: Callable[[Report], Sequence[Block]] = _nothing
    """Shown once, after the criteria."""
    method_sentences: Callable[[Report], Sequence[str]] = _nothing
    """Added to the methods paragraph."""


def extensions() -> list[Extension]:
    """Each listed module has an `EXTENSION`. They run, and are shown, in this order."""
    return [import_module(f"evalhub.report.{name}").EXTENSION for name in _MODULES]


_MODULES: tuple[str, ...] = (
    # A protocol's own figures
    "scorers",
    # Inference for adaptive designs
    "adaptive",
    # Automatic metrics
    "metrics",
    # Verdicts on raters
    "raters",
)
