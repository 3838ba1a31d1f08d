"""The kinds of job, and the periodic work of the sweep. Each app declares its own in `jobs.py`."""

from collections.abc import Callable
from enum import StrEnum
from functools import cache
from typing import Any, NamedTuple, TypeVar

from django.utils.module_loading import autodiscover_modules

Handler = TypeVar("Handler", bound=Callable[..., Any])
Periodic = Callable[[], None]


class Queue(StrEnum):
    GENERAL = "celery"
    OUTBOUND = "outbound"
    """For jobs that wait for another server, which must never keep the others waiting."""


class JobKind(NamedTuple):
    handler: Callable[..., Any]
    queue: Queue


_kinds: dict[str, JobKind] = {}
_intervals: dict[Periodic, float] = {}


def job(kind: str, queue: Queue = Queue.GENERAL) -> Callable[[Handler], Handler]:
    """Register `handler(progress, **arguments)`, whose JSON result is kept.

    A handler runs again if its worker dies. An `InputError` fails the job with its message.
    """

    def register(handler: Handler) -> Handler:
        _kinds[kind] = JobKind(handler, queue)
        return handler

    return register


def periodic(every_seconds: float) -> Callable[[Periodic], Periodic]:
    """Register something quick for the sweep. Several processes may run it at the same time."""

    def register(function: Periodic) -> Periodic:
        _intervals[function] = every_seconds
        return function

    return register


def job_kinds() -> dict[str, JobKind]:
    _load_declarations()
    return _kinds


def periodic_intervals() -> dict[Periodic, float]:
    """Each with the seconds between its runs."""
    _load_declarations()
    return _intervals


@cache
def _load_declarations() -> None:
    """On first use: they import nearly everything, and most commands start no job."""
    autodiscover_modules("jobs")
