"""Who scored what: the terms of the mixed model, and the comparisons that a design supports."""

from dataclasses import dataclass, fields
from itertools import combinations_with_replacement

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from evalhub.core.i18n import _
from evalhub.core.phrases import phrase
from evalhub.stats.codes import Codes, Floats, count, cross, group_of, indicator, tally
from evalhub.stats.covariance import LARGEST_DENSE_TABLE, Layout

_PAIRS_NAMED = 3


@dataclass(frozen=True)
class Scores:
    """One row for each judgment and system. Codes have no gaps; unknown columns are all 0."""

    values: Floats
    systems: Codes
    items: Codes
    raters: Codes
    outputs: Codes
    documents: Codes
    rounds: Codes
    screens: Codes
    cohorts: Codes

    def take(self, rows: Codes | NDArray[np.bool_]) -> "Scores":
        ids = {field.name: cross(getattr(self, field.name)[rows]) for field in fields(self)[1:]}
        return Scores(self.values[rows], **ids)

    def terms(self) -> dict[str, Codes]:
        """Every random term. Of two that group the rows alike, the earlier is fitted."""
        return {
            "item": self.items,
            "output": self.outputs,
            "rater": self.raters,
            "rater_system": cross(self.raters, self.systems),
            "document": self.documents,
            "document_system": cross(self.documents, self.systems),
            "screen": self.screens,
            "screen_system": cross(self.screens, self.systems),
        }

    def layout(self, terms: list[str]) -> Layout:
        codes = self.terms()
        crossed = {name: codes[name] for name in terms if name not in ("item", "output")}
        return Layout(self._fixed(), self.items, self.outputs, crossed)

    def judgments(self) -> Codes:
        """Number the judgments: rows that copy one for several systems get one number."""
        if count(self.outputs) == count(cross(self.outputs, self.systems)):
            return np.arange(len(self.values))
        answers = cross(
            self.outputs, self.raters, self.rounds, pd.factorize(self.values, sort=True)[0]
        )
        copies = cross(answers, self.systems)
        return cross(answers, pd.Series(copies).groupby(copies).cumcount().to_numpy())

    def linked(self) -> Codes:
        """Number the sets of systems that rounds in common join, directly or through others."""
        if not self.rounds.any():
            return np.zeros(count(self.systems), dtype=np.intp)
        return self._joined_by_rounds(self.systems)

    def _joined_by_rounds(self, groups: Codes) -> Codes:
        shared = in_common(groups, self.rounds)
        return sparse.csgraph.connected_components(shared, directed=False)[1]

    def contrasts(self) -> Floats:
        """A column for each system: its cells' mean effect, plus that of its set's rounds."""
        own = self.cell_shares()
        if not self.rounds.any():
            return own
        linked, free = self.linked(), self._free_rounds()
        shares = tally(linked[self.systems], self.rounds).toarray()
        shares /= shares.sum(axis=1, keepdims=True)
        return np.vstack([own, shares[linked][:, free].T])

    def cells(self) -> Codes:
        """Number the cohorts of each system. Without cohorts, these are the systems."""
        return cross(self.systems, self.cohorts) if self.cohorts.any() else self.systems

    def cell_shares(self) -> Floats:
        """A row for each cell: its share of each system's outputs."""
        if not self.cohorts.any():
            return np.eye(count(self.systems))
        cells = self.cells()
        first = np.unique(cross(cells, self.outputs), return_index=True)[1]
        sizes = tally(cells[first], self.systems[first]).toarray()
        return sizes / sizes.sum(axis=0)

    def _free_rounds(self) -> Codes:
        """The rounds with an effect of their own: all but the first of each linked set.

        Sets are linked through cells, lest a round that saw only changed outputs seem harsh.
        """
        cells = self.cells()
        sets = group_of(self.rounds, self._joined_by_rounds(cells)[cells])
        return np.delete(np.arange(len(sets)), np.unique(sets, return_index=True)[1])

    def _fixed(self) -> sparse.csc_array:
        """A row for each fixed effect, marking its judgments."""
        cells = indicator(self.cells())
        if not self.rounds.any():
            return cells
        return sparse.vstack([cells, indicator(self.rounds)[self._free_rounds()]], "csc")


def in_common(systems: Codes, levels: Codes) -> Floats:
    """For each two systems, how many levels they share; on the diagonal, how many each has."""
    if count(systems) * count(levels) > LARGEST_DENSE_TABLE:
        sparse_seen = tally(systems, levels).sign()
        return (sparse_seen @ sparse_seen.T).toarray()
    seen = np.zeros((count(systems), count(levels)))
    seen[systems, levels] = 1
    return seen @ seen.T


def unsupported(scores: Scores) -> dict[tuple[int, int], str]:
    """The scores (`i, i`) and differences (`i, j`) that can have no interval, with the reason."""
    items, raters, documents = (
        in_common(scores.systems, levels)
        for levels in (scores.items, scores.raters, scores.documents)
    )
    linked = scores.linked()

    def confounded(shared: Floats, a: int, b: int) -> bool:
        return shared[a, a] == shared[b, b] == 1 and not shared[a, b]

    reasons = {}
    for a, b in combinations_with_replacement(range(len(items)), 2):
        if min(items[a, a], items[b, b]) < 2:
            reasons[a, b] = _("An interval needs judgments of at least two items for a system.")
        elif linked[a] != linked[b]:
            reasons[a, b] = _(
                "The systems were judged in different rounds, and no system was judged in both. "
                "A difference between the crowds cannot be told from one between the systems."
            )
        elif confounded(raters, a, b):
            reasons[a, b] = _(
                "Each system was judged by one rater of its own. "
                "A difference between the raters cannot be told from one between the systems."
            )
        elif confounded(documents, a, b):
            reasons[a, b] = _(
                "Each system was judged on one document of its own. "
                "A difference between the documents cannot be told from one between the systems."
            )
    return reasons


def rater_warnings(raters: int) -> list[str]:
    if raters == 1:
        return [_("There is one rater, so the intervals hold for that person's opinion only.")]
    return []


def overlap_warnings(scores: Scores, names: NDArray[np.object_]) -> list[str]:
    """Say which systems are compared across different raters, or across different items."""
    warnings: list[str] = []
    if pairs := _apart(scores.systems, scores.raters, names):
        warnings.append(
            phrase(
                "Some systems share no raters (%(pairs)s). Their comparison holds only if raters "
                "were assigned at random, and it is much less precise.",
                pairs=pairs,
            )
        )
    if pairs := _apart(scores.systems, scores.items, names):
        warnings.append(
            phrase(
                "Some systems share no items (%(pairs)s). Their comparison holds only if their "
                "items are equally hard.",
                pairs=pairs,
            )
        )
    return warnings


def _apart(systems: Codes, levels: Codes, names: NDArray[np.object_]) -> str:
    apart = np.argwhere(np.triu(in_common(systems, levels) == 0))
    pairs = [f"{names[a]} / {names[b]}" for a, b in apart[:_PAIRS_NAMED]]
    if len(apart) > _PAIRS_NAMED:
        pairs.append("…")
    return ", ".join(pairs)
