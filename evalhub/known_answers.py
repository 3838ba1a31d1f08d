"""Known answers, as the `expected` column of the observations spells them.

A value is expected as it is, and `60..100` accepts a range of numbers, ends included.
"""

import re
from typing import Any

_RANGE = re.compile(r"(-?\d+(?:\.\d+)?)\s*\.\.\s*(-?\d+(?:\.\d+)?)")


def expected_range(expected: Any) -> tuple[float, float] | None:
    found = _RANGE.fullmatch(expected.strip()) if isinstance(expected, str) else None
    return (float(found[1]), float(found[2])) if found else None


def meets(value: Any, expected: Any) -> bool:
    """Whether an answer is the known one."""
    number = _number(value)
    if bounds := expected_range(expected):
        return number is not None and bounds[0] <= number <= bounds[1]
    if isinstance(value, list):
        wanted = expected if isinstance(expected, list) else [expected]
        return sorted(map(str, value)) == sorted(map(str, wanted))
    if number is not None and not isinstance(value, str):
        return number == _number(expected)
    return str(value).strip() == str(expected).strip()


def _number(value: Any) -> float | None:
    try:
        return float({"true": 1, "false": 0}.get(str(value).lower(), value))
    except (TypeError, ValueError):
        return None
