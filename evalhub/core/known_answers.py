"""Known answers, as the `expected` column of the observations spells them.

A value is expected as it is, and `60..100` accepts a range of numbers, ends included.
"""

import math
import re

_RANGE = re.compile(r"(.+?)\.\.(.+)")
_TRUTH = {"true": "1", "yes": "1", "false": "0", "no": "0"}


def expected_range(expected: object) -> tuple[float, float] | None:
    """The lowest and highest number accepted, or None if this is no number or range."""
    text = str(expected).strip().lower()
    found = _RANGE.fullmatch(text)
    try:
        low, high = map(float, found.groups() if found else [_TRUTH.get(text, text)] * 2)
    except ValueError:
        return None
    return (low, high) if math.isfinite(low) and math.isfinite(high) else None


def meets(value: float | str, expected: object) -> bool:
    """Whether a label or a number is the known answer."""
    if isinstance(value, str):
        return value.strip() == str(expected).strip()
    bounds = expected_range(expected)
    return bounds is not None and bounds[0] <= value <= bounds[1]
