"""How much of the processor this process has, and how much it takes."""

import math
import os
from contextlib import suppress
from pathlib import Path

CGROUP = Path("/sys/fs/cgroup")
# A container's quota and its period, under the second version of control groups and the first.
_QUOTA_FILES = (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"])
LOWEST_PRIORITY = 19


def usable_cores() -> float:
    """Those that it may run on, or what its container's quota comes to if that is less."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _quota())


def _quota() -> float:
    for names in _QUOTA_FILES:
        with suppress(OSError):
            quota, period = " ".join((CGROUP / name).read_text() for name in names).split()
            if quota.isdecimal():
                return int(quota) / int(period)
    return math.inf


def lower_priority(by: int = LOWEST_PRIORITY) -> None:
    """For the rest of this process, so that annotators come first."""
    if hasattr(os, "nice"):
        os.nice(by)
