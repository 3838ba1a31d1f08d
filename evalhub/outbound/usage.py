"""What calls to a model amount to."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Amount:
    calls: int
    tokens: int
    cost: float | None
    """None where no price is known."""
