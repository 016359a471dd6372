"""The sparse solver: preconditioned conjugate gradients on the Schur complement, in blocks.

It needs memory for the edges only. With the degrees as preconditioner, S becomes
I - inner - cross.T @ cross, each scaled by degree^-1/2 on both sides.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from neorec import parallel
from neorec.errors import InvalidInput, option
from neorec.linalg.laplacian import Laplacian
from neorec.linalg.matrices import reciprocal, scaled_columns, scaled_rows
from neorec.linalg.panels import PANEL_BYTES, new_panel
from neorec.linalg.products import Rows, rows_of, times_panel
from neorec.parallel import kernel
from neorec.storable import Storable

TOLERANCE = 1e-5  # of the relative residual, for the many solves behind scores, in float32
FINE_TOLERANCE = 1e-10  # for the few solves that every score depends on, in float64
MAX_ITERATIONS = 20_000


@dataclass(frozen=True, eq=False)
class ConjugateGradients(Storable, stored_as="conjugate gradients"):
    """Applies a symmetric generalised inverse K of the Schur complement without forming it."""

    laplacian: Laplacian

    def solve(self, right: sparse.csr_array | np.ndarray) -> np.ndarray:
        """`right @ K`: to `TOLERANCE` for sparse rows, and to `FINE_TOLERANCE` for dense ones."""
        bulk = sparse.issparse(right)
        dtype, tolerance = (np.float32, TOLERANCE) if bulk else (np.float64, FINE_TOLERANCE)
        operator, out = self._operator(dtype), np.empty(right.shape)

        def solve_panel(rows: slice) -> None:
            targets = (right[rows].toarray() if bulk else right[rows]) * self._scale  # type: ignore[union-attr]
            targets -= (targets @ self._null_space.T) @ self._null_space
            solution = _solve(*operator, np.ascontiguousarray(targets.T, dtype), tolerance)
            if not len(solution):
                raise InvalidInput(
                    f"The sparse solver did not converge. Leave out {option('weight')}."
                )
            out[rows] = solution[:, : len(targets)].T * self._scale

        parallel.run(solve_panel, parallel.spans(len(out), PANEL_BYTES // dtype().itemsize))
        return out

    def quadratic(self, vectors: sparse.csr_array) -> np.ndarray:
        """`v @ K @ v` for each row v."""
        blocks = (vectors[rows] for rows in parallel.spans(vectors.shape[0], 256))
        return np.concatenate([block.multiply(self.solve(block)).sum(axis=1) for block in blocks])

    @cached_property
    def _scale(self) -> np.ndarray:
        return np.sqrt(reciprocal(self.laplacian.degree[self.laplacian.kept]))

    @cached_property
    def _null_space(self) -> sparse.csr_array:
        """One unit vector per component, which the scaled S sends to zero."""
        component = self.laplacian.component[self.laplacian.kept]
        degree = self.laplacian.degree[self.laplacian.kept]
        unit = np.sqrt(degree * reciprocal(np.bincount(component, degree))[component])
        return sparse.csr_array((unit, (component, np.arange(len(unit)))))

    @cached_property
    def _operators(self) -> dict[Any, tuple[Rows, Rows, Rows]]:
        return {}

    def _operator(self, dtype: Any) -> tuple[Rows, Rows, Rows]:
        if dtype not in self._operators:
            laplacian = self.laplacian
            through = np.sqrt(reciprocal(laplacian.degree[laplacian.eliminated]))
            cross = scaled_columns(scaled_rows(laplacian.cross, through), self._scale)
            inner = scaled_columns(scaled_rows(laplacian.inner, self._scale), self._scale)
            forth, back, within = (rows_of(x.tocsr(), dtype) for x in (cross, cross.T, inner))
            self._operators[dtype] = forth, back, within
        return self._operators[dtype]


@kernel
def _solve(
    forth: Rows, back: Rows, inner: Rows, targets: np.ndarray, tolerance: float
) -> np.ndarray:
    """Solve for each column. Each stops on its own, so its neighbours never change its result."""
    size = len(targets)
    x, residual = new_panel(size, targets), new_panel(size, targets)
    direction, image = new_panel(size, targets), new_panel(size, targets)
    middle, within = new_panel(len(forth[0]) - 1, targets), new_panel(size, targets)
    width = x.shape[1]
    norm = np.zeros(width)
    for i in range(size):
        for c in range(targets.shape[1]):
            residual[i, c] = direction[i, c] = targets[i, c]
            norm[c] += targets[i, c] ** 2
    goal = np.maximum(norm * tolerance**2, 1e-28)
    step, carry = np.zeros(width, targets.dtype), np.zeros(width, targets.dtype)
    for _ in range(MAX_ITERATIONS):
        active = norm > goal
        if not active.any():
            return x
        times_panel(forth, direction, middle)
        times_panel(back, middle, image)
        if len(inner[1]):
            times_panel(inner, direction, within)
            image += within
        curvature, new_norm = np.zeros(width), np.zeros(width)
        for i in range(size):
            for c in range(width):
                image[i, c] = direction[i, c] - image[i, c]
                curvature[c] += direction[i, c] * image[i, c]
        for c in range(width):
            step[c] = norm[c] / curvature[c] if active[c] else 0
        for i in range(size):
            for c in range(width):
                residual[i, c] -= step[c] * image[i, c]
                new_norm[c] += residual[i, c] * residual[i, c]
        for c in range(width):
            carry[c] = new_norm[c] / norm[c] if active[c] else 0
        for i in range(size):
            for c in range(width):
                x[i, c] += step[c] * direction[i, c]
                direction[i, c] = residual[i, c] + carry[c] * direction[i, c]
        norm = np.where(active, new_norm, 0.0)
    return x[:0]
