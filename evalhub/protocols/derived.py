"""Criteria that are worked out from the answers to other questions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Literal

from pydantic import Field

from evalhub.core.criteria import Criterion
from evalhub.core.items import Screen
from evalhub.protocols.answers import Measurement
from evalhub.protocols.material import Settings, read_material
from evalhub.protocols.questions.base import ScorerName

UNIT_WORTH = "unit_worth"
"""The column that holds what a content unit or a check, if met, adds to the score."""
NO_CLAIM = "no_claim"
"""The label of a part that counts neither for nor against a share."""


def pyramid_score(matched: float, weights: Sequence[int], reference_count: int) -> float:
    """Matched weight over the most that a summary of the references' mean size could hold."""
    # A reference holds as many units as it adds weight, so this is the mean number of units.
    size = sum(weights) / max(reference_count, *weights)
    heaviest_first = enumerate(sorted(weights, reverse=True))
    return matched / sum(weight * min(1, max(0, size - place)) for place, weight in heaviest_first)


class Derived(Settings):
    """A `share` is that of an output's parts whose label is its own name."""

    name: str = Field(min_length=1, max_length=60)
    label: str = ""
    function: Literal["mean", "pyramid", "rubric", "share"] = "mean"
    of: tuple[str, ...] = Field(min_length=1)
    """The criteria that it draws on."""
    scorer: ScorerName = ""
    higher_is_better: bool | None = None
    """By default, as for the first of those."""

    def criterion(self, first: Criterion) -> Criterion:
        minimum, maximum = {
            "mean": (first.minimum, first.maximum),
            "pyramid": (first.minimum, None),
            "rubric": (None, 1),
            "share": (0, 1),
        }[self.function]
        direction = self.higher_is_better
        return replace(
            first,
            name=self.name,
            level="interval",
            higher_is_better=first.higher_is_better if direction is None else direction,
            minimum=minimum,
            maximum=maximum,
            label=self.label or self.name,
            scorer=self.scorer,
            only_if="",
            derived_from=self.of,
        )

    def measure(self, screen: Screen, measured: Iterable[Measurement]) -> Iterator[Measurement]:
        groups: dict[tuple[str, str], list[Measurement]] = defaultdict(list)
        for one in measured:
            if one.criterion in self.of:
                groups[one.key, one.part if self.function == "mean" else ""].append(one)
        for (key, part), group in groups.items():
            if (value := self._value(screen, group)) is not None:
                yield Measurement(key, self.name, value, part)

    def _value(self, screen: Screen, group: list[Measurement]) -> float | None:
        if self.function == "share":
            labels = [one.value for one in group if one.value != NO_CLAIM]
            return labels.count(self.name) / len(labels) if labels else None
        worths = self._worths(screen)
        # Over the answers that happen to be there, it would be another quantity.
        if len(group) < max(1, len(worths)) * len(set(self.of)):
            return None
        if self.function == "mean":
            return fmean(float(one.value) for one in group)
        for one in group:
            one.extra[UNIT_WORTH] = worths[int(one.part) - 1]
        # Rounded, so that a full score is 1 and equal points are equal.
        return round(sum(one.extra[UNIT_WORTH] * float(one.value) for one in group), 12)

    def _worths(self, screen: Screen) -> list[float]:
        material = read_material(screen.material)
        if self.function == "rubric":
            most = sum(check.weight for check in material.rubric if check.weight > 0)
            return [check.weight / most for check in material.rubric]
        weights = [unit.weight for unit in material.content_units if self.function == "pyramid"]
        return [pyramid_score(weight, weights, material.reference_count) for weight in weights]
