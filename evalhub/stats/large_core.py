"""Solving a mixed model's core that is too large to invert.

The core's *coarse* levels (the fixed effects, and as many of the terms with few levels as is cheap)
are eliminated exactly. They are what makes the system ill-conditioned, so conjugate gradients
then need only a few steps for the *fine* ones, such as each rater's taste for each system.
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
from scipy import linalg, sparse

from evalhub.stats.codes import Floats

# What the coarse levels may cost for each judgment: the pairs of them that meet on an item, and
# the cubed size of the block that factorising them fills.
_MOST_MEETINGS = 50
_MOST_SPARSE_WORK = 2000
_MOST_DENSE_WORK = 100_000
# In a random design, about five links beyond one a level add a row to that block.
_LINKS_PER_FILLED_ROW = 5


class Split:
    """The core's levels as coarse and fine, which depends on the design alone."""

    def __init__(
        self,
        gram: sparse.csr_array,
        by_output: sparse.csr_array,
        item_sums: sparse.csr_array,
        fixed_size: int,
        spans: Iterable[slice],
    ) -> None:
        rows, by_item = gram[:fixed_size, :fixed_size].diagonal().sum(), item_sums @ by_output
        links, chosen = sparse.csr_array((0, 0)), np.arange(0)
        self.is_sparse = False
        for span in sorted(spans, key=lambda span: span.stop - span.start):
            wider = np.append(chosen, np.arange(span.start, span.stop))
            seen = by_item[:, wider]
            if (np.diff(seen.indptr).astype(float) ** 2).sum() > _MOST_MEETINGS * rows:
                break
            met = seen.T @ seen
            filled = ((met.nnz - len(wider)) / 2 - len(wider)) / _LINKS_PER_FILLED_ROW
            is_sparse = filled**3 <= _MOST_SPARSE_WORK * rows
            if not is_sparse and len(wider) ** 3 > _MOST_DENSE_WORK * rows:
                break
            links, chosen, self.is_sparse = met, wider, is_sparse
        if self.is_sparse:
            # The order that fills least. The fixed effects meet everything, so they come last.
            definite = links + sparse.eye_array(len(chosen))
            chosen = chosen[np.argsort(sparse_factors(definite, "MMD_AT_PLUS_A").perm_c)]
        self.coarse = np.append(chosen, np.arange(fixed_size))
        self.fine = np.delete(np.arange(gram.shape[0]), self.coarse)
        self.coarse_gram = gram[self.coarse][:, self.coarse]
        self.cross_gram = gram[self.coarse][:, self.fine]
        self.fine_gram = gram[self.fine][:, self.fine]
        self.by_output = by_output[:, self.coarse], by_output[:, self.fine]


class Solver:
    """For the matrix `gram + diag(prior) - A'A`, where A's coarse and fine columns are given."""

    def __init__(
        self, split: Split, prior: Floats, coarse: sparse.csr_array, fine: sparse.csr_array
    ) -> None:
        self.split = split
        self.coarse, self.fine = coarse, fine
        self.coarse_sums, self.fine_sums = coarse.T, fine.T
        self.fine_gram = split.fine_gram + sparse.diags_array(prior[split.fine])
        self.cross_sums = split.cross_gram.T
        block = split.coarse_gram + sparse.diags_array(prior[split.coarse]) - coarse.T @ coarse
        self.eliminate = _factorised(block, split.is_sparse)
        taken = np.bincount(fine.indices, fine.data**2, len(split.fine))
        self.inverse_diagonal = 1 / (self.fine_gram.diagonal() - taken)[:, None]

    def solve(self, right: Floats, tolerance: float) -> Floats:
        """The inverse times each column."""
        coarse, left = self._reduce(right)
        fine, _residual = self._descend(right, coarse, left, tolerance)
        solution = np.empty_like(right)
        solution[self.split.fine] = fine
        solution[self.split.coarse] = coarse - self._followed(fine, self.fine @ fine)
        return solution

    def products(self, right: Floats, tolerance: float) -> Floats:
        """The columns' transpose times the inverse times them, to the tolerance's square."""
        coarse, left = self._reduce(right)
        fine, residual = self._descend(right, coarse, left, tolerance)
        rest = fine + residual * self.inverse_diagonal
        return right[self.split.coarse].T @ coarse + left.T @ fine + rest.T @ residual

    def _reduce(self, right: Floats) -> tuple[Floats, Floats]:
        """The coarse levels with the fine ones held at 0, and what that leaves to those."""
        coarse, left = self.eliminate(right[self.split.coarse]), right.take(self.split.fine, axis=0)
        left -= self.cross_sums @ coarse
        left += self.fine_sums @ (self.coarse @ coarse)
        return coarse, left

    def _descend(
        self, right: Floats, coarse: Floats, left: Floats, tolerance: float
    ) -> tuple[Floats, Floats]:
        """The fine levels and their residual, by conjugate gradients.

        The columns, brought to one size, take their steps together, which is several times
        faster than SciPy's one column at a time.
        """
        squares = (right[self.split.coarse] * coarse).sum(axis=0)
        squares += self.inverse_diagonal[:, 0] @ left**2
        lengths = np.sqrt(np.where(squares > 0, squares, 1))
        fine, residual = np.zeros_like(left), left / lengths
        direction = residual * self.inverse_diagonal
        size = np.vdot(residual, direction)
        while size > tolerance**2 * len(lengths):
            image = self._times(direction)
            step = size / np.vdot(direction, image)
            fine += step * direction
            residual -= step * image
            downhill = residual * self.inverse_diagonal
            previous, size = size, np.vdot(residual, downhill)
            direction *= size / previous
            direction += downhill
        return fine * lengths, residual * lengths

    def _followed(self, fine: Floats, absorbed: Floats) -> Floats:
        """How far the coarse levels give way to these fine ones."""
        return self.eliminate(self.split.cross_gram @ fine - self.coarse_sums @ absorbed)

    def _times(self, fine: Floats) -> Floats:
        """The Schur complement of the coarse levels times each column."""
        absorbed = self.fine @ fine
        followed = self._followed(fine, absorbed)
        absorbed -= self.coarse @ followed
        image = self.fine_gram @ fine
        image -= self.cross_sums @ followed
        image -= self.fine_sums @ absorbed
        return image


def _factorised(block: sparse.csr_array, is_sparse: bool) -> Callable[[Floats], Floats]:
    if not is_sparse:
        factor = linalg.cho_factor(block.toarray(), overwrite_a=True, check_finite=False)
        return partial(linalg.cho_solve, factor, check_finite=False)
    return sparse_factors(block, "NATURAL").solve


def sparse_factors(block: sparse.csr_array, order: str) -> Any:
    """The block is positive definite, so it needs no pivoting, which would fill it."""
    return sparse.linalg.splu(block.tocsc(), order, 0, options={"SymmetricMode": True})
