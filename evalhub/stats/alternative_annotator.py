"""The alternative annotator test (Calderon, Reichart and Dror 2025)."""

from dataclasses import dataclass

import numpy as np
import scipy

MIN_INSTANCES = 30
MIN_RATERS = 3


@dataclass(frozen=True)
class LeftOut:
    """The model against one rater, both measured against the remaining raters."""

    rater: int
    instances: int
    model_wins: float
    """The share of instances on which the model is at least as close as this rater."""
    rater_wins: float
    p: float
    replaceable: bool


@dataclass(frozen=True)
class AlternativeAnnotatorTest:
    raters: list[LeftOut]

    @property
    def winning_rate(self) -> float:
        return float(np.mean([rater.replaceable for rater in self.raters]))

    @property
    def advantage_probability(self) -> float:
        return float(np.mean([rater.model_wins for rater in self.raters]))

    @property
    def passed(self) -> bool:
        return self.winning_rate >= 0.5


def alternative_annotator_test(
    instances: np.ndarray,
    raters: np.ndarray,
    human: np.ndarray,
    model: np.ndarray,
    *,
    nominal: bool,
    epsilon: float = 0.1,
) -> AlternativeAnnotatorTest | None:
    """Leave each rater out, and test whether they beat the model by less than `epsilon`.

    The arrays have an entry for each instance and rater; `model` repeats the model's answer. Labels
    are scored by agreement with the other raters, numbers by squared error. The false discovery
    rate is held at 5% (Benjamini-Yekutieli). None unless three raters each have 30 instances that
    someone else rated too.
    """
    index = np.unique(instances, return_inverse=True)[1]
    others = np.bincount(index)[index] - 1
    lead = (_agreement_lead if nominal else _closeness_lead)(index, human, model)
    tested = []
    for rater in np.unique(raters):
        own = lead[(raters == rater) & (others > 0)]
        if len(own) >= MIN_INSTANCES:
            shares = float(np.mean(own >= 0)), float(np.mean(own <= 0))
            tested.append((int(rater), len(own), *shares, _p_below(-np.sign(own), epsilon)))
    if len(tested) < MIN_RATERS:
        return None
    adjusted = scipy.stats.false_discovery_control([row[-1] for row in tested], method="by")
    return AlternativeAnnotatorTest(
        [LeftOut(*row, bool(q <= 0.05)) for row, q in zip(tested, adjusted, strict=True)]
    )


def _agreement_lead(index: np.ndarray, human: np.ndarray, model: np.ndarray) -> np.ndarray:
    """How many more of the other raters agree with the model than with this one."""
    labels = np.unique(np.concatenate([human, model]), return_inverse=True)[1].reshape(2, -1)
    votes = np.zeros((index.max(initial=-1) + 1, labels.max(initial=-1) + 1))
    np.add.at(votes, (index, labels[0]), 1)
    return (votes[index, labels[1]] - (labels[0] == labels[1])) - (votes[index, labels[0]] - 1)


def _closeness_lead(index: np.ndarray, human: np.ndarray, model: np.ndarray) -> np.ndarray:
    """Whoever is nearer the others' mean also has the smaller squared error against them."""
    others = np.maximum(np.bincount(index)[index] - 1, 1)
    mean = (np.bincount(index, human)[index] - human) / others
    return np.round(np.abs(human - mean) - np.abs(model - mean), 10)


def _p_below(values: np.ndarray, bound: float) -> float:
    if not np.ptp(values):
        return float(values[0] >= bound)
    return float(scipy.stats.ttest_1samp(values, bound, alternative="less").pvalue)
