"""Pooled evidence on whether a rater's answers depend on the texts at all.

A careless rater's answers are a shuffle of themselves: they follow no cue. An attentive rater
follows each cue about as well as is typical of the study, times a personal factor. Answers are
standardised for each rater, so a harsh, lenient or narrow use of the scale changes nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

PASS_ODDS = 10.0
FAIL_ODDS = 30.0
STOP_ODDS = 100.0
"""Stricter than a verdict, since a rater who is looked at several times has several chances."""
FEWEST_TASKS_TO_FAIL = 10

_BETTER_THAN_CHANCE = 2.0
_SURELY_BETTER_THAN_CHANCE = 3.3
# Personal factors are log-normal, with a spread that is learnt from the study, within limits.
_LOG_FACTORS = np.linspace(-2.0, 1.4, 18)
_FACTORS = np.exp(_LOG_FACTORS)
_USUAL_SPREAD, _LEAST_SPREAD, _SPREAD_PRIOR_RATERS = 0.25, 0.2, 2
# How far a rater's effect for one cue strays from what their factor predicts, as a share of that.
_UNEVENNESS = 0.2
_LEAST_UNEXPLAINED = 0.4
_CARELESS_SHARE = 0.2
_PRIOR_INFORMATION = 10.0
_ROUNDS = 30


@dataclass(frozen=True)
class Signal:
    """How closely each rater's answers follow one cue, such as "this text was degraded"."""

    effect: np.ndarray
    """The slope of standardised answers on the cue."""
    information: np.ndarray
    """One over the variance of that slope for a careless rater; 0 without any data."""
    cue_variance: float
    usual: float
    """The effect to expect until the study's own raters show otherwise."""
    weight: float = 1.0
    """Below 1 where several signals repeat the same evidence, as related criteria do."""


@dataclass(frozen=True)
class Attention:
    log_odds: np.ndarray
    """For each rater: the log of how much likelier their answers are if attentive than if not."""
    z: np.ndarray
    """Standard errors by which their answers beat chance."""

    def attentive(self) -> np.ndarray:
        """The probability for each rater, in a crowd of which a fifth is careless."""
        return _attentive(self.log_odds)

    def careless(self, odds: float = FAIL_ODDS) -> np.ndarray:
        """Being noisier than the others is no fault: whoever beats chance is never careless."""
        return (self.log_odds <= -np.log(odds)) & (self.z < _BETTER_THAN_CHANCE)

    def careful(self) -> np.ndarray:
        return (self.log_odds >= np.log(PASS_ODDS)) | (self.z >= _SURELY_BETTER_THAN_CHANCE)


def group_means(groups: np.ndarray, values: np.ndarray, size: int = 0) -> np.ndarray:
    return np.bincount(groups, values, size) / np.maximum(np.bincount(groups, minlength=size), 1)


def standardised(raters: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Each rater's values with mean 0 and SD 1, or all 0 where they never vary."""
    centred = values - group_means(raters, values)[raters]
    spread = np.sqrt(group_means(raters, centred**2))[raters]
    return np.divide(centred, spread, out=np.zeros(len(values)), where=spread > 1e-9)


def follow(
    raters: np.ndarray, answers: np.ndarray, cue: np.ndarray, size: int
) -> tuple[np.ndarray, np.ndarray]:
    """The effect and information of a `Signal`, from standardised answers and a centred cue."""
    information = np.bincount(raters, cue**2, size)
    total = np.bincount(raters, answers * cue, size)
    return np.divide(total, information, out=np.zeros(size), where=information > 1e-9), information


def known_answer_log_odds(hit: np.ndarray, chance: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The evidence in each known answer, from the rates at which luck and other raters get it."""
    chance = np.clip(chance, 0.05, 0.95)
    skilled = np.clip(others, chance, 0.95)
    return np.log(np.where(hit, skilled / chance, (1 - skilled) / (1 - chance)))


def weigh_attention(signals: Sequence[Signal], other_log_odds: np.ndarray) -> Attention:
    """Pool the signals, learning by EM how strongly this study's attentive raters show each.

    Controls that nobody notices, and items on which nobody agrees, thus count against nobody.
    """
    if not signals:
        return Attention(other_log_odds, np.zeros(len(other_log_odds)))
    effect = np.stack([signal.effect for signal in signals], axis=1)
    information = np.stack([signal.information for signal in signals], axis=1)
    weight = np.array([signal.weight for signal in signals])
    usual = np.array([signal.usual for signal in signals])
    cue_variance = np.array([signal.cue_variance for signal in signals])
    typical, spread = usual, _USUAL_SPREAD
    for _round in range(_ROUNDS):
        # Axes: personal factor, rater, signal.
        predicted, assumed = _FACTORS[:, None, None] * typical, typical
        unexplained = np.maximum(1 - predicted**2 * cue_variance, _LEAST_UNEXPLAINED)
        widening = unexplained + information * (_UNEVENNESS * predicted) ** 2
        gain = information * (effect**2 - (effect - predicted) ** 2 / widening) - np.log(widening)
        prior = -((_LOG_FACTORS / spread) ** 2) / 2
        by_factor = gain @ weight / 2 + (prior - np.logaddexp.reduce(prior))[:, None]
        likeliest = by_factor.max(axis=0)
        share = np.exp(by_factor - likeliest)
        log_odds = likeliest + np.log(share.sum(axis=0)) + other_log_odds
        share *= _attentive(log_odds) / share.sum(axis=0)
        squares = _LOG_FACTORS**2 @ share.sum(axis=1) + _SPREAD_PRIOR_RATERS * _USUAL_SPREAD**2
        spread = max(_LEAST_SPREAD, np.sqrt(squares / (share.sum() + _SPREAD_PRIOR_RATERS)))
        pull = (share * _FACTORS[:, None])[:, :, None] * information / widening
        typical = np.maximum(
            ((pull * effect).sum(axis=(0, 1)) + _PRIOR_INFORMATION * usual)
            / (_FACTORS @ pull.sum(axis=1) + _PRIOR_INFORMATION),
            0,
        )
    return Attention(log_odds, _pooled_z(effect, information, weight * assumed, weight))


def _attentive(log_odds: np.ndarray) -> np.ndarray:
    return special.expit(log_odds - special.logit(_CARELESS_SHARE))


def _pooled_z(
    effect: np.ndarray, information: np.ndarray, emphasis: np.ndarray, weight: np.ndarray
) -> np.ndarray:
    spread = np.sqrt(information @ (emphasis**2 / weight))
    total = (effect * information) @ emphasis
    return np.divide(total, spread, out=np.zeros(len(spread)), where=spread > 1e-9)
