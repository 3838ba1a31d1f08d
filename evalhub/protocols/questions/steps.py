"""Pointing at the step where an agent went wrong."""

from collections.abc import Iterator
from typing import Any, Literal

from evalhub.core.criteria import Criterion
from evalhub.core.items import Screen
from evalhub.protocols.answers import Measurement, clean_integer
from evalhub.protocols.questions.base import Question, Random, Subject
from evalhub.protocols.turns import Step, steps_of

FIRST_WRONG_STEP, STEP_COUNT, WRONG_TOOL = "first_wrong_step", "step_count", "wrong_tool"
"""The export's columns. The tool is empty where the step is a message."""
_QUOTED = 50


class WrongStep(Question):
    """The number of the first wrong step, or 0 for none.

    Steps of different traces do not compare, so the criterion is whether any step was wrong.
    """

    type: Literal["step"] = "step"
    about: Literal["output"] = "output"
    higher_is_better: Literal[False] = False
    scorer: Literal["steps"] = "steps"

    def criteria(self) -> list[Criterion]:
        return [self._criterion("binary", 0, 1)]

    def clean(self, value: object, subject: Subject) -> int:
        return clean_integer(value, 0, len(steps_of(subject.output)))

    def simulate(self, quality: float, subject: Subject, rng: Random) -> int:
        count = len(steps_of(subject.output))
        return 0 if rng.random() < quality or not count else 1 + int(rng.random() * count)

    def measure(self, value: Any, subject: Subject) -> Iterator[Measurement]:
        steps = steps_of(subject.output)
        extra: dict[str, Any] = {STEP_COUNT: len(steps)}
        if value:
            call = steps[value - 1].call
            extra |= {FIRST_WRONG_STEP: value, WRONG_TOOL: call["name"] if call else ""}
        yield Measurement(subject.output.key, self.criterion_name, float(value > 0), extra=extra)

    def present(self, screen: Screen) -> dict[str, Any]:
        steps = {one.key: list(map(_in_short, steps_of(one))) for one in screen.outputs}
        return super().present(screen) | {"steps": steps}


def _in_short(step: Step) -> str:
    if step.call:
        return f"{step.call['name']}(…)"
    words = " ".join(step.text.split())
    return words if len(words) <= _QUOTED else words[:_QUOTED] + "…"
