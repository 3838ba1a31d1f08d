"""The kinds of job, and the chores of the sweep. Each app declares its own in `jobs.py`."""

from collections.abc import Callable
from typing import Any, TypeVar

Handler = TypeVar("Handler", bound=Callable[..., Any])
Chore = Callable[[], None]

HANDLERS: dict[str, Callable[..., Any]] = {}
CHORES: dict[Chore, float] = {}


def job(kind: str) -> Callable[[Handler], Handler]:
    """Register `handler(progress, **arguments)`, whose JSON result is kept.

    A handler runs again if its worker dies. An `InputError` fails the job with its message.
    """

    def register(handler: Handler) -> Handler:
        HANDLERS[kind] = handler
        return handler

    return register


def chore(every_seconds: float) -> Callable[[Chore], Chore]:
    """Register something quick for the sweep. Several processes may run it at the same time."""

    def register(function: Chore) -> Chore:
        CHORES[function] = every_seconds
        return function

    return register
