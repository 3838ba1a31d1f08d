"""The loop that runs every app's chores."""

import logging
import threading
import time

from django.db import InterfaceError, OperationalError, close_old_connections

from annotations.jobs.registry import Chore, chores

logger = logging.getLogger(__name__)


def start_sweep() -> None:
    threading.Thread(target=_sweep, args=[dict(chores())], name="sweep", daemon=True).start()


def _sweep(intervals: dict[Chore, float]) -> None:
    due = dict.fromkeys(intervals, 0.0)
    while True:
        for chore, every_seconds in intervals.items():
            if time.monotonic() >= due[chore]:
                _attempt(chore)
                due[chore] = time.monotonic() + every_seconds
        time.sleep(0.25)


def _attempt(chore: Chore) -> None:
    try:
        chore()
    except (OperationalError, InterfaceError) as error:
        logger.warning("The chore %s could not use the database: %s", chore.__name__, error)
    except Exception:
        logger.exception("The chore %s failed", chore.__name__)
    finally:
        close_old_connections()
