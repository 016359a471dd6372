"""K = (I + sign B.T B)^-1, a movie x movie matrix, inverted on whichever side of B is smaller.

With fewer rows than columns, Woodbury's identity gives K = I - sign B.T C B for the small
C = (I + sign B B.T)^-1, and K itself is never formed.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from neorec import progress
from neorec.linalg import dense, products
from neorec.storable import Storable


@dataclass(frozen=True, eq=False)
class Resolvent(Storable, stored_as="resolvent"):
    sign: int
    inverse: np.ndarray  # K, or C
    factor: sparse.csr_array | None  # B, where `inverse` is C

    @classmethod
    def of(cls, factor: sparse.csr_array, sign: int, dtype: Any, method: str) -> "Resolvent":
        side = min(factor.shape)
        wide = side < factor.shape[1]
        with progress.task(f"Inverting {method}'s matrix of side {side:,}"):
            transpose = factor.T.tocsr()
            tall, flat = (transpose, factor) if wide else (factor, transpose)
            matrix = dense.gram(tall, flat, np.full(tall.shape[0], sign), dtype)
            matrix[np.diag_indices(side)] += 1
            return cls(sign, dense.invert(matrix), factor if wide else None)

    @property
    def is_wide(self) -> bool:
        return self.factor is not None

    def own_rows(self, rows: np.ndarray) -> np.ndarray:
        """`B[rows] @ K` for a wide B, by the short cut B K = C B."""
        return products.times_transposed(self.inverse[rows], self._transpose)

    def times(self, rows: sparse.csr_array) -> np.ndarray:
        """`rows @ K`."""
        if not self.is_wide:
            return products.times(rows, self.inverse)
        middle = products.times(rows @ self._transpose * -self.sign, self.inverse)
        out, identity = products.times_transposed(middle, self._transpose), rows.tocoo()
        out[identity.coords] += identity.data
        return out

    def diagonal(self) -> np.ndarray:
        if not self.is_wide:
            return np.diag(self.inverse).astype(np.float64)
        return 1 - self.sign * dense.quadratic(self._transpose, self.inverse)

    @cached_property
    def _transpose(self) -> sparse.csr_array:
        assert self.factor is not None
        return self.factor.T.tocsr().astype(self.inverse.dtype)
