"""How long work says where it stands."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Told the stage's name, the steps done and the steps in all."""


def no_progress(stage: str, done: int, total: int) -> None:
    """The `Progress` for callers that show none."""
