"""Solving a mixed model's core that is too large to invert.

The core's *coarse* levels (the fixed effects, and as many of the terms with few levels as is cheap)
are eliminated exactly. They are what makes the system ill-conditioned, so conjugate gradients
then need only a few steps for the *fine* ones, such as each rater's taste for each system.
"""

from collections.abc import Callable, Iterable
from functools import partial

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
        is_coarse, self.is_sparse = np.arange(gram.shape[0]) < fixed_size, False
        for span in sorted(spans, key=lambda span: span.stop - span.start):
            wider = is_coarse.copy()
            wider[span] = True
            seen = by_item[:, fixed_size + np.flatnonzero(wider[fixed_size:])]
            if (np.diff(seen.indptr).astype(float) ** 2).sum() > _MOST_MEETINGS * rows:
                break
            levels = seen.shape[1]
            filled = (((seen.T @ seen).nnz - levels) / 2 - levels) / _LINKS_PER_FILLED_ROW
            is_sparse = filled**3 <= _MOST_SPARSE_WORK * rows
            if not is_sparse and levels**3 > _MOST_DENSE_WORK * rows:
                break
            is_coarse, self.is_sparse = wider, is_sparse
        self.coarse, self.fine = np.flatnonzero(is_coarse), np.flatnonzero(~is_coarse)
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
        coarse, fine, _squares = self._descend(right, tolerance)
        solution = np.empty_like(right)
        solution[self.split.fine] = fine
        solution[self.split.coarse] = coarse - self._followed(fine, self.fine @ fine)
        return solution

    def squares(self, right: Floats, tolerance: float) -> Floats:
        """Each column times the inverse times itself, right to the square of the tolerance."""
        return self._descend(right, tolerance)[2]

    def _descend(self, right: Floats, tolerance: float) -> tuple[Floats, Floats, Floats]:
        """The coarse part with the fine one held at 0, the fine part, and the squares."""
        # SciPy's solver takes one column at a time, which is several times slower here.
        own, residual = right[self.split.coarse], right[self.split.fine]
        coarse = self.eliminate(own)
        residual -= self.cross_sums @ coarse
        residual += self.fine_sums @ (self.coarse @ coarse)
        fine, direction = np.zeros_like(residual), residual * self.inverse_diagonal
        squares, size = _dots(own, coarse), _dots(residual, direction)
        target = tolerance**2 * (squares + size)
        while (unsolved := size > target).any():
            image = self._times(direction)
            step = np.where(unsolved, size, 0) / np.where(unsolved, _dots(direction, image), 1)
            fine += step * direction
            squares += step * size
            residual -= step * image
            downhill = residual * self.inverse_diagonal
            previous, size = size, _dots(residual, downhill)
            direction *= size / np.where(unsolved, previous, np.inf)
            direction += downhill
        # What is left counts at least as its diagonal says.
        return coarse, fine, squares + size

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
    # The block is positive definite, so it needs no pivoting, which would fill it.
    options = {"SymmetricMode": True}
    return sparse.linalg.splu(block.tocsc(), "MMD_AT_PLUS_A", 0, options=options).solve


def _dots(left: Floats, right: Floats) -> Floats:
    return np.einsum("ij,ij->j", left, right)
