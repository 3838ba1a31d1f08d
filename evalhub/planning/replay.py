"""Replay the allocator on past judgments, beside an even, unpaired, z-scored design.

The file stands for a population. A replayed study draws from it with replacement, so no design
can use it up, and each sees only the judgments that it drew.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.random import Generator

from evalhub.core.i18n import _
from evalhub.core.progress import Progress, no_progress
from evalhub.errors import InputError
from evalhub.planning.allocation import (
    Allocation,
    Goal,
    Judgments,
    allocate,
    batch_size,
    estimate,
    everything,
)
from evalhub.planning.pools import Pool
from evalhub.stats.codes import Floats

Design = Literal["baseline", "modelled", "paired", "adaptive"]

REPLAYS = 400
INGREDIENTS: tuple[Design, ...] = ("modelled", "paired")
"""Steps from the baseline to the adaptive design: the model for z-scores, then shared items."""
_BUDGETS = 2 ** np.arange(-5, 0.25, 0.5)
"""Where accuracy is measured, as shares of the file's size."""
_COMPARED = _BUDGETS >= 0.25
_RESAMPLES = 1000


@dataclass(frozen=True)
class Ratio:
    """Judgments needed, over the baseline's. None where the accuracy was not reached."""

    value: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Replay:
    budgets: list[int]
    accuracy: dict[Design, list[float]]
    """The mean over replays at each budget."""
    ratios: dict[Design, Ratio]


class FullDataResult:
    """What the whole file says, as far as the baseline's and our way of scoring it agree.

    One system leads another by the smaller of the two scorings' gaps, and not at all where they
    disagree. Either design then becomes fully accurate as its budget grows.
    """

    def __init__(self, pool: Pool, goal: Goal) -> None:
        self.goal = goal
        gaps = [np.subtract.outer(scores, scores) for scores in pool.true_scores()]
        self.leads = np.maximum(np.minimum(*gaps), 0)
        self.chance_loss = self.leads.max(axis=0).mean() if goal == "best" else self.leads.sum() / 2

    def accuracy(self, scores: Floats) -> float:
        """1 for the right answer, and on average 0 for a guess. A mistake counts by its gap."""
        if self.goal == "best":
            loss = self.leads.max(axis=0)[scores == scores.max()].mean()
        else:
            loss = (self.leads * (1 - np.sign(np.subtract.outer(scores, scores)))).sum() / 2
        return float(1 - loss / self.chance_loss)


def replay(
    pool: Pool,
    goal: Goal,
    *,
    replays: int = REPLAYS,
    seed: int = 1,
    ingredients: bool = False,
    progress: Progress = no_progress,
) -> Replay:
    truth = FullDataResult(pool, goal)
    if truth.chance_loss < 1e-9:
        raise InputError(_("No system leads another in this file, so there is nothing to find."))
    budgets = np.maximum(np.round(_BUDGETS * pool.size), 1).astype(int)
    designs: list[Design] = ["baseline", *(INGREDIENTS if ingredients else ()), "adaptive"]
    curves: dict[Design, Floats] = {}
    for design in designs:
        # The baseline costs little, and its noise would otherwise be half of the ratio's.
        times = replays * (4 if design == "baseline" else 1)
        rows = []
        for done in range(times):
            progress(design, done, times)
            rows.append(_STUDIES[design](pool, truth, budgets, _generator(seed, design, done)))
        curves[design] = np.array(rows)
    resampler = np.random.default_rng(seed)
    return Replay(
        budgets=budgets.tolist(),
        accuracy={design: curve.mean(axis=0).tolist() for design, curve in curves.items()},
        ratios={
            design: _ratio(curves[design], curves["baseline"], budgets, resampler)
            for design in designs[1:]
        },
    )


def _generator(seed: int, design: Design, number: int) -> Generator:
    return np.random.default_rng([seed, list(_STUDIES).index(design), number])


def _baseline(pool: Pool, truth: FullDataResult, budgets: Floats, rng: Generator) -> Floats:
    paid = pool.buy_unpaired(budgets[-1], rng)
    return np.array([truth.accuracy(pool.plain_scores(pool.first(paid, n))) for n in budgets])


def _modelled(pool: Pool, truth: FullDataResult, budgets: Floats, rng: Generator) -> Floats:
    return _at_budgets(pool, pool.buy_unpaired(budgets[-1], rng), truth, budgets)


def _paired(pool: Pool, truth: FullDataResult, budgets: Floats, rng: Generator) -> Floats:
    paid = _spend(pool, lambda paid: everything(paid.size), budgets[-1], rng)
    return _at_budgets(pool, paid, truth, budgets)


def _adaptive(pool: Pool, truth: FullDataResult, budgets: Floats, rng: Generator) -> Floats:
    paid = _spend(pool, lambda paid: allocate(paid, truth.goal), budgets[-1], rng)
    return _at_budgets(pool, paid, truth, budgets)


def _spend(
    pool: Pool, allocator: Callable[[Judgments], Allocation], budget: int, rng: Generator
) -> Judgments:
    paid = pool.nothing()
    while (spent := pool.cost(paid)) < budget:
        paid = pool.buy(paid, allocator(paid), batch_size(spent, paid.size), rng)
    return paid


def _at_budgets(pool: Pool, paid: Judgments, truth: FullDataResult, budgets: Floats) -> Floats:
    return np.array([truth.accuracy(estimate(pool.first(paid, n)).means) for n in budgets])


_STUDIES: dict[Design, Callable[[Pool, FullDataResult, Floats, Generator], Floats]] = {
    "baseline": _baseline,
    "modelled": _modelled,
    "paired": _paired,
    "adaptive": _adaptive,
}


def budget_ratio(ours: Floats, baseline: Floats, budgets: Floats) -> float:
    """The median, over the baseline's larger budgets, of what the same accuracy costs us.

    Both sides are read as the first budget that reaches the accuracy, so a baseline that was
    already perfect is not charged for judgments that it did not need.
    """
    targets = np.maximum.accumulate(baseline)[_COMPARED]
    return float(np.median(_needed(ours, targets, budgets) / _needed(baseline, targets, budgets)))


def _needed(curve: Floats, targets: Floats, budgets: Floats) -> Floats:
    rising = np.maximum.accumulate(curve)
    levels, first = np.unique(rising, return_index=True)
    return np.exp(np.interp(targets, levels, np.log(budgets[first]), right=np.inf))


def _ratio(ours: Floats, baseline: Floats, budgets: Floats, rng: Generator) -> Ratio:
    def resampled(curves: Floats) -> Floats:
        draws = rng.multinomial(len(curves), np.full(len(curves), 1 / len(curves)), _RESAMPLES)
        return np.round(draws @ curves / len(curves), 12)

    ratios = [
        budget_ratio(*curves, budgets)
        for curves in zip(resampled(ours), resampled(baseline), strict=True)
    ]
    value = budget_ratio(ours.mean(axis=0), baseline.mean(axis=0), budgets)
    figures = (value, *np.quantile(ratios, [0.025, 0.975], method="nearest"))
    return Ratio(*(float(figure) if np.isfinite(figure) else None for figure in figures))
