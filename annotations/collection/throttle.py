"""Imports, exports and reports slow down on a small machine while a crowd is at work.

A lower priority does not do it: on SQLite an import would starve while it holds the only writer's
lock, and a priority counts for nothing against a process of another terminal or container.
"""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from django.db import connection

from annotations.collection.models import Annotator

T = TypeVar("T")
CROWD = 20
JOBS_AT_ONCE = 4  # An import, an export and a report, and the report of the crowd's own campaign.
SHORTEST_TURN_SECONDS = 0.05
LONGEST_REST_SECONDS = 2
_urgent = ContextVar("urgent", default=False)


def are_at_work(annotators: int) -> bool:
    """Whether at least so many, in any campaign, were given a task in the last minute."""
    return Annotator.objects.filter(shown_at__gt=time.time() - 60)[annotators - 1 :].exists()


@contextmanager
def without_rests() -> Iterator[None]:
    """For work that the annotators themselves wait for."""
    token = _urgent.set(True)
    try:
        yield
    finally:
        _urgent.reset(token)


def throttled(steps: Iterable[T]) -> Iterator[T]:
    """The same steps, with rests so long that a few jobs together leave one core free."""
    spare_cores = max(1, (os.cpu_count() or 1) - 1)
    rest_a_second = 0 if _urgent.get() else JOBS_AT_ONCE / spare_cores - 1
    # What PostgreSQL does for a job shows here only as waiting.
    clock = time.thread_time if connection.vendor == "sqlite" else time.monotonic
    started = clock()
    for step in steps:
        worked = clock() - started
        # A rest inside a transaction would keep its locks from the annotators.
        if rest_a_second > 0 and worked > SHORTEST_TURN_SECONDS and not connection.in_atomic_block:
            if are_at_work(CROWD):
                time.sleep(min(worked * rest_a_second, LONGEST_REST_SECONDS))
            started = clock()
        yield step
