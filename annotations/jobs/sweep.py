"""The loop that runs every app's periodic work."""

import logging
import threading
import time

from django.db import InterfaceError, OperationalError, close_old_connections

from annotations.jobs.registry import Periodic, periodic_intervals

logger = logging.getLogger(__name__)
_POLL_SECONDS = 0.25


def start_sweep() -> None:
    threading.Thread(
        target=_sweep, args=[dict(periodic_intervals())], name="sweep", daemon=True
    ).start()


def _sweep(intervals: dict[Periodic, float]) -> None:
    due = dict.fromkeys(intervals, 0.0)
    while True:
        for work, every_seconds in intervals.items():
            if time.monotonic() >= due[work]:
                _attempt(work)
                due[work] = time.monotonic() + every_seconds
        time.sleep(_POLL_SECONDS)


def _attempt(work: Periodic) -> None:
    try:
        work()
    except (OperationalError, InterfaceError) as error:
        logger.warning("The periodic work %s could not use the database: %s", work.__name__, error)
    except Exception:
        logger.exception("The periodic work %s failed", work.__name__)
    finally:
        close_old_connections()
