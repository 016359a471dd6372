"""L+, the pseudoinverse of the Laplacian, without the n x n matrix.

With P = `laplacian.step` and K a generalised inverse of the Schur complement,

    G = [[K, K P.T], [P K, diag(1 / degree) + P K P.T]]      (kept nodes, then eliminated ones)

is a generalised inverse of L. L+ is G centred on both sides within each component:
L+[i, j] = G[i, j] - centre[i] - centre[j], and 0 between components.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from neorec import machine, progress
from neorec.linalg import dense, products
from neorec.linalg.cholesky import Cholesky
from neorec.linalg.conjugate_gradients import FINE_TOLERANCE, TOLERANCE, ConjugateGradients
from neorec.linalg.diagonal import estimate
from neorec.linalg.laplacian import Laplacian
from neorec.linalg.matrices import reciprocal, selection
from neorec.parallel import kernel
from neorec.storable import Storable

LARGEST_SAVED = 1 << 30  # bytes
ALL = slice(None)


@dataclass(frozen=True, eq=False)
class Pseudoinverse(Storable, stored_as="pseudoinverse"):
    """L+, or with `by_degree` the variant Z that is centred with the degrees as weights.

    Z gives first-passage times directly: H(i -> k) = volume * (Z[k, k] - Z[i, k]).
    """

    laplacian: Laplacian
    solver: Cholesky | ConjugateGradients
    by_degree: bool = False

    @classmethod
    def of(cls, laplacian: Laplacian) -> "Pseudoinverse":
        """Dense while the kept side fits in memory, and sparse beyond that."""
        needed = Cholesky.memory(laplacian)
        if dense.has_room(math.isqrt(needed // 8), np.float64):
            progress.log.info(f"L+ solver: dense and exact, on {laplacian.cross.shape[1]:,} nodes.")
            return cls(laplacian, Cholesky.of(laplacian))
        progress.log.info(
            f"L+ solver: sparse, to a relative residual of {TOLERANCE:g}. "
            f"The dense one would need {machine.gigabytes(needed)}."
        )
        return cls(laplacian, ConjugateGradients(laplacian))

    @property
    def is_dense(self) -> bool:
        return isinstance(self.solver, Cholesky)

    @property
    def notes(self) -> dict[str, str | float]:
        if self.is_dense:
            return {"solver": "dense"}
        return {"solver": "sparse", "tolerance": TOLERANCE, "fineTolerance": FINE_TOLERANCE}

    def for_saving(self) -> "Pseudoinverse":
        """A huge K is not worth its disk space: the sparse solver serves single users as well."""
        if self.is_dense and Cholesky.memory(self.laplacian) > LARGEST_SAVED:
            return replace(self, solver=ConjugateGradients(self.laplacian))
        return self

    def mass(self, degree: np.ndarray, node: np.ndarray | slice) -> np.ndarray:
        """The weight in the centring of nodes with this degree, in the components of `node`."""
        if self.by_degree:
            return degree * reciprocal(self.laplacian.volume[node])
        return 1 / self.laplacian.size[node]

    def times(self, vectors: np.ndarray) -> np.ndarray:
        """`vectors @ L+`, for dense rows."""
        totals, mass = self.laplacian.totals, self.mass(self.laplacian.degree, ALL)
        raw = self._uncentred(vectors - totals(vectors) * mass, ALL)
        return raw - totals(raw * mass)

    def rows(self, nodes: np.ndarray, columns: slice = ALL) -> np.ndarray:
        """`L+[nodes, columns]`."""
        return self.mean_rows(selection(nodes, len(self.laplacian)), columns)

    def mean_rows(self, mixes: sparse.csr_array, columns: slice = ALL) -> np.ndarray:
        """`(mixes @ L+)[:, columns]`, for rows that sum to 1 within one component, or are 0."""
        block, component = self._uncentred(mixes, columns), self.laplacian.component
        own = np.where(np.diff(mixes.indptr) > 0, component[first_columns(mixes)], -1)
        _centre(block, mixes @ self._centre, self._centre[columns], own, component[columns])
        return block

    def quadratic(self, mixes: sparse.csr_array) -> np.ndarray:
        """`v @ L+ @ v` for each row v, with rows as in `mean_rows`."""
        direct = mixes[:, self.laplacian.eliminated].power(2) @ self._direct
        return self.solver.quadratic(self._reduced(mixes)) + direct - 2 * (mixes @ self._centre)

    def diagonal_at(self, nodes: np.ndarray) -> np.ndarray:
        """`L+[i, i]` for these nodes: exact if dense, and otherwise see `diagonal_estimate`."""
        if self.is_dense:
            return self.quadratic(selection(nodes, len(self.laplacian)))
        return self.diagonal_estimate[0][nodes]

    @cached_property
    def diagonal(self) -> np.ndarray:
        return self.diagonal_at(np.arange(len(self.laplacian)))

    @cached_property
    def diagonal_estimate(self) -> tuple[np.ndarray, dict[str, float]]:
        """The diagonal from a thousand solves rather than n, and its measured relative error."""
        return estimate(self.laplacian, self.times, self.quadratic)

    @cached_property
    def _centre(self) -> np.ndarray:
        mass = self.mass(self.laplacian.degree, ALL)
        means = self._uncentred(mass[None, :], ALL)[0]
        return means - self.laplacian.totals(means * mass) / 2

    def _reduced(self, right: sparse.csr_array | np.ndarray) -> sparse.csr_array | np.ndarray:
        """Move each row's load on the eliminated nodes one step on, to the kept ones."""
        laplacian = self.laplacian
        return right[:, laplacian.kept] + right[:, laplacian.eliminated] @ laplacian.step

    def _uncentred(self, right: sparse.csr_array | np.ndarray, columns: slice) -> np.ndarray:
        """`(right @ G)[:, columns]`, where `columns` are all nodes, or all of one side."""
        laplacian = self.laplacian
        kept = self.solver.solve(self._reduced(right))
        if columns == laplacian.kept:
            return kept
        eliminated = products.times_transposed(kept, laplacian.step)
        direct = sparse.coo_array(right[:, laplacian.eliminated])
        eliminated[direct.coords] += direct.data * self._direct[direct.coords[1]]
        if columns == laplacian.eliminated:
            return eliminated
        return np.hstack([kept, eliminated] if laplacian.kept_first else [eliminated, kept])[
            :, columns
        ]

    @cached_property
    def _direct(self) -> np.ndarray:
        return reciprocal(self.laplacian.degree[self.laplacian.eliminated])


def first_columns(matrix: sparse.csr_array) -> np.ndarray:
    """The column of each row's first entry. For an empty row, any column."""
    return np.append(matrix.indices, 0)[matrix.indptr[:-1]]


@kernel
def _centre(
    block: np.ndarray,
    row_centre: np.ndarray,
    column_centre: np.ndarray,
    row_component: np.ndarray,
    column_component: np.ndarray,
) -> None:
    for i in range(len(block)):
        row, centre, component = block[i], row_centre[i], row_component[i]
        for j in range(len(row)):
            value = row[j] - centre - column_centre[j]
            row[j] = value if column_component[j] == component else 0.0
