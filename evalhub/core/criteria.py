"""What is measured about an output."""

from dataclasses import dataclass
from typing import Literal

Level = Literal["interval", "ordinal", "binary", "nominal", "rank", "text"]
JudgmentUnit = Literal["judgment", "comparison", "ranking"]
"""What people's work is counted in: outputs judged, or screens of two or of more outputs."""


@dataclass(frozen=True)
class Criterion:
    """One thing measured about an output.

    `interval`, `ordinal` and `binary` (0 or 1) values are floats. `rank` values are floats that
    compare only within one task, 1 being best. `nominal` and `text` values are strings.
    """

    name: str
    level: Level
    higher_is_better: bool = True
    minimum: float | None = None
    maximum: float | None = None
    label: str = ""
    scorer: str = ""
    """The registered function behind each system's plain figure, where that is not the mean."""
    direction_known: bool = True
    """False where nobody said which way is better: the report then says only what is higher."""
    only_if: str = ""
    """A yes-or-no criterion whose no implies a no to this one."""
    derived_from: tuple[str, ...] = ()
    """The criteria that it is worked out from, where nobody answers it."""

    @property
    def is_timed(self) -> bool:
        """Whether a clock gave its values."""
        return self.scorer == "reading_time"

    def is_comparable_with(self, other: "Criterion") -> bool:
        """Whether the two are the same question on the same scale, however it is worded."""
        scale = ("name", "level", "higher_is_better", "minimum", "maximum")
        return all(getattr(self, name) == getattr(other, name) for name in scale)


def judgment_unit(criterion: Criterion, outputs_per_screen: int) -> JudgmentUnit:
    if criterion.level != "rank":
        return "judgment"
    return "ranking" if outputs_per_screen > 2 else "comparison"
