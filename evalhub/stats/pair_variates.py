"""Narrow Bradley-Terry strengths with a judge that compared every screen, judged or not.

For each two systems, people's win rate is moved by slope × (the judge's win rate on all screens −
its win rate on people's). That has a mean of 0 whatever the judge prefers, and whichever pairs
people were given most.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from evalhub.stats.codes import Codes, Column, Floats, count, encode, tally
from evalhub.stats.control_variates import FEWEST_JUDGMENTS, tempered
from evalhub.stats.pair_model import chances, curvature
from evalhub.stats.ranking import Errors, Ranking, build_ranking, difference_variances, errors_of


@dataclass(frozen=True)
class Verdicts:
    """A judge's comparisons: 1 where the first wins, 0 where the second does, NaN for none."""

    firsts: Column
    seconds: Column
    values: Column
    items: Column


def narrowed_strengths(
    people: Ranking, outcomes: Column, judged: Verdicts, everywhere: Verdicts
) -> tuple[Ranking, float]:
    """People's ranking with the luck of their sample taken out, and the slope.

    `judged` has a row for each of people's `outcomes`, and `everywhere` one for each comparison
    that the judge made, those included. Give documents as the items where there are any.
    """
    names = pd.Index([system.name for system in people.systems])
    strengths, size = np.array([system.score for system in people.systems]), len(names)
    items = encode(np.concatenate([np.asarray(judged.items), np.asarray(everywhere.items)]))
    own = _Rows.of(judged, names, items.codes[: len(outcomes)])
    pool = _Rows.of(everywhere, names, items.codes[len(outcomes) :])
    known = own.table(~np.isnan(own.values))
    asked = pool.table(np.ones(len(pool.values)))
    by_judge = pool.table(pool.values, 1 - pool.values) / np.maximum(asked, 1)
    luck = np.nan_to_num(own.values - by_judge[own.first, own.second])
    surprise = np.asarray(outcomes, dtype=float) - chances(strengths)[own.first, own.second]
    if known.sum() / 2 < FEWEST_JUDGMENTS or luck @ luck < 1e-12:
        return people, 0.0
    slope = float(np.clip(luck @ surprise / (luck @ luck), -1, 1))

    inverse = np.linalg.pinv(
        curvature(own.table(np.ones(len(luck))), chances(strengths)), hermitian=True
    )
    weights = (known / np.maximum(asked, 1))[pool.first, pool.second]
    pool_luck = weights * (pool.values - by_judge[pool.first, pool.second])
    plain, correction = own.sums(surprise, items.size), own.sums(luck, items.size)
    both = plain - slope * (correction - pool.sums(pool_luck, items.size))
    before, after = (
        difference_variances(inverse @ _scatter(sums) @ inverse) for sums in (plain, both)
    )
    seen = tally(np.tile(own.items, 2), np.append(own.first, own.second), width=size).sign()
    sampled = np.minimum.outer(*[seen.sum(axis=0)] * 2)
    share = tempered(np.divide(after, before, np.ones_like(after), where=before > 1e-12), sampled)
    ranking = build_ranking(
        people.method,
        names.to_numpy(),
        strengths - slope * inverse @ correction.sum(axis=0),
        np.array([system.n for system in people.systems]),
        _scaled(errors_of(people), share),
    )
    return replace(ranking, warnings=people.warnings), slope


@dataclass(frozen=True)
class _Rows:
    first: Codes
    second: Codes
    values: Floats
    items: Codes
    size: int

    @classmethod
    def of(cls, verdicts: Verdicts, names: pd.Index, items: Codes) -> "_Rows":
        first, second = (names.get_indexer(side) for side in (verdicts.firsts, verdicts.seconds))
        kept = (first >= 0) & (second >= 0)
        values = np.asarray(verdicts.values, dtype=float)
        return cls(first[kept], second[kept], values[kept], items[kept], len(names))

    def table(self, for_first: Floats, for_second: Floats | None = None) -> Floats:
        """Sums by the row's system against the column's."""
        cells, size = self.first * self.size + self.second, self.size
        firsts, seconds = (
            np.bincount(cells, amounts, size**2).reshape(size, size)
            for amounts in (for_first, for_first if for_second is None else for_second)
        )
        return np.asarray(firsts + seconds.T, dtype=float)

    def sums(self, amounts: Floats, items: int) -> Floats:
        """By item and system, of amounts that count for the first and against the second."""
        sums = np.zeros((max(items, count(self.items)), self.size))
        np.add.at(sums, (self.items, self.first), amounts)
        np.add.at(sums, (self.items, self.second), -amounts)
        return sums


def _scatter(sums: Floats) -> Floats:
    used = sums[sums.any(axis=1)]
    return used.T @ used


def _scaled(errors: Errors, share: Floats) -> Errors:
    """The judge narrows what comes from the items, and nothing that comes from raters' tastes."""
    fixed = errors.these_raters or errors

    def narrowed(own: Errors) -> Errors:
        assert own.at_estimate is not None
        assert fixed.at_estimate is not None
        return replace(
            own,
            variance=own.variance - (1 - share) * np.minimum(own.variance, fixed.variance),
            at_estimate=own.at_estimate
            - (1 - share) * np.minimum(own.at_estimate, fixed.at_estimate),
        )

    return replace(narrowed(errors), these_raters=narrowed(fixed))
