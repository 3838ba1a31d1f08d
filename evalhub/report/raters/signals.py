"""A study's answers, set against every cue that an attentive rater would follow."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from evalhub.core.criteria import Criterion
from evalhub.core.kinds import Kind
from evalhub.report.observations import Observations, codes, higher_merit_is_better, merit, once
from evalhub.stats.attention import Signal, follow, group_means, standardised

WORK_KINDS = (Kind.REAL, Kind.REPEAT, Kind.BAD_REFERENCE, Kind.REFERENCE)
_MOST_LABELS = 8
_PRIOR_ANSWERS = 5
# In a rater's own SDs, a little under what WMT22's crowd showed. Agreement varies too much with
# the task to presume any.
_USUAL = {"bad_reference": 0.5, "reference": 0.3, "repeat": 0.5, "partner": 0.2, "others": 0.0}
# A reference is not always better than an output, and careful people disagree on when it is.
_REFERENCE_WEIGHT = 0.2


@dataclass(frozen=True)
class Answers:
    """One criterion's answers to real tasks and their controls, a shared output only once."""

    criterion: Criterion
    rows: pd.DataFrame
    size: int
    """The number of raters in the study."""

    @cached_property
    def raters(self) -> np.ndarray:
        return self.rows["rater_code"].to_numpy()

    @cached_property
    def values(self) -> np.ndarray:
        """Higher is better. Labels are numbered."""
        if self.criterion.level == "nominal":
            return codes(self.rows["value"]).astype(float)
        direction = 1 if higher_merit_is_better(self.criterion) else -1
        return direction * self.rows["merit"].to_numpy(dtype=float)

    @cached_property
    def columns(self) -> list[np.ndarray]:
        """The answers as numbers that can be averaged: for labels, one 0/1 column each."""
        if self.criterion.level != "nominal":
            return [self.values]
        common = np.argsort(-np.bincount(self.values.astype(int)), kind="stable")[:_MOST_LABELS]
        return [(self.values == label).astype(float) for label in common]

    def of_kind(self, kind: Kind) -> np.ndarray:
        return self._kinds[kind]

    def first_look(self, values: np.ndarray) -> np.ndarray:
        """For each row, the same rater's value for the real task on that output; else NaN."""
        real = self.of_kind(Kind.REAL)
        seen = np.bincount(self._looks, real)
        total = np.bincount(self._looks, values * real)
        return np.divide(total, seen, out=np.full(len(seen), np.nan), where=seen > 0)[self._looks]

    def others(self, values: np.ndarray, trust: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each row, the other raters' summed values for that output, and their summed trust.

        Each value is first freed of its rater's harshness and range, as far as those are known.
        """
        real = self.of_kind(Kind.REAL)
        counts = np.bincount(self.raters, real, self.size) + _PRIOR_ANSWERS
        deviation = values - values[real].mean()
        prior_squares = _PRIOR_ANSWERS * deviation[real].var() + 1e-12
        deviation -= (np.bincount(self.raters, deviation * real, self.size) / counts)[self.raters]
        squares = np.bincount(self.raters, deviation**2 * real, self.size) + prior_squares
        deviation /= np.sqrt(squares / counts)[self.raters]
        weights = trust[self.raters] * real * ~self.rows["excluded"].to_numpy()
        units = self.rows["unit_code"].to_numpy()

        def without_own(terms: np.ndarray) -> np.ndarray:
            return np.bincount(units, terms)[units] - np.bincount(self._looks, terms)[self._looks]

        return without_own(weights * deviation), without_own(weights)

    @cached_property
    def _kinds(self) -> dict[Kind, np.ndarray]:
        return {kind: (self.rows["kind"] == kind).to_numpy() for kind in WORK_KINDS}

    @cached_property
    def _looks(self) -> np.ndarray:
        return codes(self.rows["unit_code"].to_numpy() * self.size + self.raters)


def answers_by_criterion(observations: Observations, size: int) -> list[Answers]:
    found = []
    for criterion in observations.design.criteria:
        if criterion.level == "text":
            continue
        rows = observations.all_rows(criterion)
        rows = once(rows[rows["kind"].isin(WORK_KINDS)])
        rows = rows.assign(merit=merit(rows, criterion)).dropna(subset="merit")
        if (rows["kind"] == Kind.REAL).any():
            found.append(Answers(criterion, rows, size))
    return found


def signals(all_answers: list[Answers], trust: np.ndarray) -> list[Signal]:
    """`trust` weighs each rater's say in what the others think."""
    found = []
    for answers in all_answers:
        # The ranks on one screen fix each other: of two, the second says nothing new.
        free = 1.0
        if answers.criterion.level == "rank":
            free -= answers.rows["task_code"].nunique() / len(answers.rows)
        weight = 1 / len(all_answers) / len(answers.columns)
        for values in answers.columns:
            z = standardised(answers.raters, values)
            for name, rows, cue in _cues(answers, values, z, trust):
                effect, information = follow(answers.raters[rows], z[rows], cue, answers.size)
                if information.any():
                    variance = float(np.mean(cue**2))
                    share = weight * (_REFERENCE_WEIGHT if name == "reference" else 1)
                    found.append(Signal(effect, information * free, variance, _USUAL[name], share))
    return found


def _cues(
    answers: Answers, values: np.ndarray, z: np.ndarray, trust: np.ndarray
) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    real = answers.of_kind(Kind.REAL)

    def centred(rows: np.ndarray, cue: np.ndarray) -> np.ndarray:
        return cue - group_means(answers.raters[rows], cue)[answers.raters[rows]]

    if answers.criterion.level != "nominal":
        # Against all of a rater's real answers, which halves the noise of a paired difference.
        for kind, direction in ((Kind.BAD_REFERENCE, -1.0), (Kind.REFERENCE, 1.0)):
            rows = real | answers.of_kind(kind)
            yield kind, rows, centred(rows, direction * answers.of_kind(kind)[rows])
    first = answers.first_look(z)
    rows = answers.of_kind(Kind.REPEAT) & ~np.isnan(first)
    yield "repeat", rows, first[rows]
    rows = answers.of_kind(Kind.BAD_REFERENCE) & ~np.isnan(first)
    yield "partner", rows, centred(rows, first[rows])
    total, weights = answers.others(values, trust)
    rows = real & (weights > 1e-6)
    view = total[rows] / (weights[rows] + 1)
    if rows.any() and view.std() > 1e-9:
        # Clipped, so that missing a rare label once or twice is no proof.
        yield "others", rows, centred(rows, np.clip(view / view.std(), -2, 2))
