"""Linear algebra of a mixed model with two nested terms and any number of crossed ones.

In units of the residual variance, the scores' covariance is H = I + Σ ratio · Z Z' over the
random terms. Outputs lie within items, so their part of H has an inverse in closed form. What is
left, the *core* (raters, documents, their interactions, and the fixed effects), is one symmetric
system C. A small core is factorised. A large one is solved by conjugate gradients, and its
traces are estimated from a few seeded probes.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from scipy import linalg, sparse

from evalhub.stats.codes import Codes, Floats, count, group_of, indicator
from evalhub.stats.large_core import Solver, Split, sparse_factors

LARGEST_INVERTED_CORE = 2500
_SMALLEST_SPARSE_CORE = 500
# Below this many entries, sparse matrices cost more in overhead than they save.
LARGEST_DENSE_TABLE = 60_000
_PROBES = 6
_SOLVER_TOLERANCE = 1e-7
_PRODUCT_TOLERANCE = 1e-4
_IMAGINARY_STEP = 1e-30

Matrix = Any
"""A dense or a sparse array."""


class Layout:
    """Which judgment belongs to which level of each term: all that the variances leave alone."""

    def __init__(
        self,
        fixed: sparse.csc_array,
        items: Codes,
        outputs: Codes,
        crossed: Mapping[str, Codes],
    ) -> None:
        self.fixed_size, self.rows = fixed.shape
        self.fixed, self.outputs = fixed, outputs
        self.output_items = group_of(outputs, items)
        self.output_sizes = np.bincount(outputs).astype(float)
        self.codes = {"item": items, "output": outputs, **crossed}
        self.sums = {name: indicator(codes) for name, codes in self.codes.items()}
        self.item_sums: Matrix = indicator(self.output_items).tocsr()
        ends = np.cumsum([self.fixed_size, *map(count, crossed.values())])
        self.spans = {name: slice(ends[k], ends[k + 1]) for k, name in enumerate(crossed)}
        self.size = int(ends[-1])
        self._probes: dict[str, Floats] = {}
        self.core_sums = sparse.vstack([fixed, *(self.sums[name] for name in crossed)], "csc")
        self.core = self.core_sums.T
        self.gram: Matrix = self.core_sums.tocsr() @ self.core
        self.core_by_output: Matrix = self.sums["output"].tocsr() @ self.core
        if len(self.output_sizes) * self.size <= LARGEST_DENSE_TABLE:
            self.gram, self.core_by_output = _dense(self.gram), _dense(self.core_by_output)

    @cached_property
    def split(self) -> Split:
        gram, by_output = sparse.csr_array(self.gram), sparse.csr_array(self.core_by_output)
        return Split(gram, by_output, self.item_sums, self.fixed_size, self.spans.values())

    def probes(self, name: str) -> Floats:
        """Each judgment's entry in the probes of a term's levels."""
        if name not in self._probes:
            self._probes[name] = _probes(count(self.codes[name]))
        return self._probes[name].take(self.codes[name], axis=0)

    def covariance(self, ratios: Mapping[str, float]) -> "Covariance":
        if self.size > LARGEST_INVERTED_CORE:
            return _Iterative(self, ratios)
        if self.size >= _SMALLEST_SPARSE_CORE and self.split.is_sparse and not len(self.split.fine):
            return _Sparse(self, ratios)
        return _Inverted(self, ratios)


class Covariance(ABC):
    """H at given variance ratios. P is its inverse with the fixed effects projected out."""

    def __init__(self, layout: Layout, ratios: Mapping[str, float]) -> None:
        self.layout = layout
        self.ratios = ratios
        output_ratio, item_ratio = ratios.get("output", 0.0), ratios.get("item", 0.0)
        self.kept = 1 / (1 + output_ratio * layout.output_sizes)
        self.item_sizes = layout.item_sums @ (self.kept * layout.output_sizes)
        self.output_pull = output_ratio * self.kept
        self.item_pull = item_ratio / (1 + item_ratio * self.item_sizes)
        self.scale = np.ones(layout.size)
        for name, span in layout.spans.items():
            self.scale[span] = np.sqrt(ratios[name])
        self.prior = (np.arange(layout.size) >= layout.fixed_size).astype(float)

    @abstractmethod
    def solve(self, right: Floats) -> Floats:
        """C⁻¹ times each column."""

    @abstractmethod
    def traces(self) -> dict[str, float]:
        """The trace of Z'PZ for each term."""

    def project(self, columns: Floats) -> Floats:
        """P times each column."""
        return self._absorb(columns - self.layout.core @ self.effects(columns))

    def products(self, columns: Floats) -> Floats:
        """The columns' transpose times P times the columns."""
        absorbed = self._absorb(columns)
        products = columns.T @ absorbed - self._explained(self.layout.core_sums @ absorbed)
        return (products + products.T) / 2

    def effects(self, columns: Floats) -> Floats:
        """The core's estimated effects, fixed ones first, for each column of scores."""
        return self.scale[:, None] * self.solve(self._to_core(self._absorb(columns)))

    def weights(self, contrasts: Floats) -> Floats:
        """Each judgment's weight in the estimate of each contrast of the fixed effects."""
        right = np.zeros((self.layout.size, contrasts.shape[1]))
        right[: len(contrasts)] = contrasts
        return self._absorb(self.layout.core @ (self.scale[:, None] * self.solve(right)))

    def _explained(self, sums: Floats) -> Floats:
        """What the core takes from the products of columns that have these sums over its levels."""
        right = self.scale[:, None] * sums
        return right.T @ self.solve(right)

    def _to_core(self, columns: Floats) -> Floats:
        return self.scale[:, None] * (self.layout.core_sums @ columns)

    def _absorb(self, columns: Floats) -> Floats:
        """Multiply by the inverse of the covariance that outputs, items and noise make."""
        layout, kept = self.layout, self.kept[:, None]
        by_output = layout.sums["output"] @ columns
        by_item = self.item_pull[:, None] * (layout.item_sums @ (kept * by_output))
        by_output *= self.output_pull[:, None]
        by_output += kept * by_item.take(layout.output_items, axis=0)
        return columns - by_output.take(layout.outputs, axis=0)


class _Exact(Covariance):
    def __init__(self, layout: Layout, ratios: Mapping[str, float]) -> None:
        super().__init__(layout, ratios)
        self.core_by_item = layout.item_sums @ _scale_rows(layout.core_by_output, self.kept)

    def _unscaled(self) -> Matrix:
        """C before its scaling and its prior."""
        by_output, by_item = self.layout.core_by_output, self.core_by_item
        taken = _product(by_item, self.item_pull, by_item)
        return self.layout.gram - taken - _product(by_output, self.output_pull, by_output)

    @abstractmethod
    def _settled(self, span: slice) -> float:
        """The sum of 1 minus C⁻¹'s diagonal over these levels."""

    @abstractmethod
    def _trace_with(self, matrix: Matrix) -> float:
        """The trace of C⁻¹ times the matrix, once that is scaled as C is."""

    def traces(self) -> dict[str, float]:
        layout = self.layout
        traces = {
            name: self._settled(span) / self.ratios[name] for name, span in layout.spans.items()
        }

        def explained(left: Matrix, weights: Floats, right: Matrix) -> float:
            return self._trace_with(_product(left, weights, right))

        by_output, by_item, pull = layout.core_by_output, self.core_by_item, self.item_pull
        if "item" in self.ratios:
            left = 1 - pull * self.item_sizes
            traces["item"] = left @ self.item_sizes - explained(by_item, left**2, by_item)
        if "output" in self.ratios:
            sizes = self.kept * layout.output_sizes
            squares = layout.item_sums @ sizes**2
            mixed = _scale_rows(by_item, pull * squares) - 2 * (
                layout.item_sums @ _scale_rows(by_output, sizes * self.kept)
            )
            traces["output"] = (
                sizes.sum()
                - pull @ squares
                - explained(by_output, self.kept**2, by_output)
                - explained(by_item, pull, mixed)
            )
        return traces


class _Inverted(_Exact):
    def __init__(self, layout: Layout, ratios: Mapping[str, float]) -> None:
        super().__init__(layout, ratios)
        system = np.asfortranarray(_dense(self._unscaled()).T)
        system *= self.scale[:, None]
        system *= self.scale
        system[np.diag_indices_from(system)] += self.prior
        self.factor = linalg.cholesky(system, overwrite_a=True, check_finite=False)

    def solve(self, right: Floats) -> Floats:
        return linalg.cho_solve((self.factor, False), right, check_finite=False)

    def traces(self) -> dict[str, float]:
        # The inverse is this triangle plus its transpose.
        self.upper = linalg.lapack.dpotri(self.factor)[0]
        np.fill_diagonal(self.upper, self.upper.diagonal() / 2)
        traces = super().traces()
        del self.upper
        return traces

    def _settled(self, span: slice) -> float:
        return float((1 - 2 * self.upper.diagonal()[span]).sum())

    def _trace_with(self, matrix: Matrix) -> float:
        if not sparse.issparse(matrix):
            return float(self.scale @ (self.upper * (matrix + matrix.T)) @ self.scale)
        cells = matrix.tocoo()
        a, b = cells.coords
        scaled = cells.data * self.scale[a] * self.scale[b]
        return float(scaled @ (self.upper[a, b] + self.upper[b, a]))


class _Sparse(_Exact):
    """For a core whose levels seldom meet, as in a crowd. Its inverse would be dense, so a trace is
    found as the slope of C's log-determinant, by a step along the imaginary axis.
    """

    def __init__(self, layout: Layout, ratios: Mapping[str, float]) -> None:
        super().__init__(layout, ratios)
        self.order = layout.split.coarse
        prior = sparse.diags_array(self.prior[self.order])
        self.system = self._arranged(self._unscaled()) + prior
        self.factors = sparse_factors(self.system, "NATURAL")

    def solve(self, right: Floats) -> Floats:
        return self.factors.solve(right[self.order])[np.argsort(self.order)]

    def _settled(self, span: slice) -> float:
        is_own = (span.start <= self.order) & (self.order < span.stop)
        return float(is_own.sum() - self._slope(sparse.diags_array(is_own.astype(float))))

    def _trace_with(self, matrix: Matrix) -> float:
        return self._slope(self._arranged(matrix))

    def _slope(self, change: Matrix) -> float:
        pivots = sparse_factors(self.system + 1j * _IMAGINARY_STEP * change, "NATURAL").U.diagonal()
        return float((pivots.imag / pivots.real).sum() / _IMAGINARY_STEP)

    def _arranged(self, matrix: Matrix) -> sparse.csr_array:
        """Scaled, and in the order that fills least."""
        arrange = sparse.diags_array(self.scale, format="csr")[self.order]
        return arrange @ sparse.csr_array(matrix) @ arrange.T


class _Iterative(Covariance):
    def __init__(self, layout: Layout, ratios: Mapping[str, float]) -> None:
        super().__init__(layout, ratios)

        def absorbed(by_output: sparse.csr_array) -> sparse.csr_array:
            by_item = layout.item_sums @ _scale_rows(by_output, self.kept)
            parts = (by_output, self.output_pull), (by_item, self.item_pull)
            return sparse.vstack([_scale_rows(sums, np.sqrt(pull)) for sums, pull in parts], "csr")

        prior = self.prior / self.scale**2
        self.solver = Solver(layout.split, prior, *map(absorbed, layout.split.by_output))

    def solve(self, right: Floats) -> Floats:
        scale = self.scale[:, None]
        return self.solver.solve(right / scale, _SOLVER_TOLERANCE) / scale

    def traces(self) -> dict[str, float]:
        layout, traces = self.layout, {}
        for name in self.ratios:
            probes = layout.probes(name)
            absorbed = self._absorb(probes)
            explained = self._explained(layout.core_sums @ absorbed).trace()
            traces[name] = float(np.vdot(probes, absorbed) - explained)
        return traces

    def _explained(self, sums: Floats) -> Floats:
        return self.solver.products(sums, _PRODUCT_TOLERANCE)


def _probes(levels: int) -> Floats:
    """Columns whose outer products add up to the identity: exactly if few levels, else nearly."""
    if levels <= 4 * _PROBES:
        return np.eye(levels)
    return np.random.default_rng(0).choice([-1.0, 1.0], (levels, _PROBES)) / np.sqrt(_PROBES)


def _scale_rows(matrix: Matrix, weights: Floats) -> Matrix:
    if not sparse.issparse(matrix):
        return weights[:, None] * matrix
    data = matrix.data * np.repeat(weights, np.diff(matrix.indptr))
    return sparse.csr_array((data, matrix.indices, matrix.indptr), shape=matrix.shape)


def _product(left: Matrix, weights: Floats, right: Matrix) -> Matrix:
    return _scale_rows(left, weights).T @ right


def _dense(matrix: Matrix) -> Floats:
    return matrix.toarray() if sparse.issparse(matrix) else matrix
