"""Imports, exports and reports slow down on a small machine while a crowd is at work.

A lower priority alone does not do it: a write that is starved keeps SQLite's only lock, and a
priority counts for nothing against a process of another terminal, or within a container's quota.
"""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from django.db import connection

from annotations.collection.models import Annotator
from evalhub.site.processors import lower_priority, usable_cores

T = TypeVar("T")
CROWD = 20
AT_WORK_SECONDS = 60
JOBS_AT_ONCE = 4  # An import, an export and a report, and the report of the crowd's own campaign.
SHORTEST_TURN_SECONDS = 0.05
LONGEST_PAUSE_SECONDS = 2
_urgent = ContextVar("urgent", default=False)


def are_at_work(annotators: int) -> bool:
    """Whether at least so many, in any campaign, were given a task just now."""
    recent = Annotator.objects.filter(shown_at__gt=time.time() - AT_WORK_SECONDS)
    return recent[annotators - 1 :].exists()


def lower_priority_beside_crowd() -> None:
    """For a command that mostly reads. Its loops are throttled, but its statistics are not."""
    if are_at_work(CROWD):
        lower_priority()


@contextmanager
def unthrottled() -> Iterator[None]:
    """For work that the annotators themselves wait for."""
    token = _urgent.set(True)
    try:
        yield
    finally:
        _urgent.reset(token)


def throttled(steps: Iterable[T]) -> Iterator[T]:
    """The same steps, no faster than lets a few jobs together leave one core free."""
    slowdown = 1 if _urgent.get() else JOBS_AT_ONCE / max(1, usable_cores() - 1)
    # What PostgreSQL does for a job shows here only as waiting.
    work_clock = time.thread_time if connection.vendor == "sqlite" else time.monotonic
    work_before, started = work_clock(), time.monotonic()
    for step in steps:
        worked = work_clock() - work_before
        # A pause inside a transaction would keep its locks from the annotators.
        if slowdown > 1 and worked > SHORTEST_TURN_SECONDS and not connection.in_atomic_block:
            ahead = worked * slowdown - (time.monotonic() - started)
            if ahead > 0 and are_at_work(CROWD):
                time.sleep(min(ahead, LONGEST_PAUSE_SECONDS))
            work_before, started = work_clock(), time.monotonic()
        yield step
