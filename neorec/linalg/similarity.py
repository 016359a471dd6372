"""Overlaps between the rows or columns of a sparse matrix, a block at a time."""

import numpy as np
from scipy import sparse

from neorec.linalg.matrices import reciprocal, scaled_rows
from neorec.linalg.products import Rows, rows_of
from neorec.parallel import kernel


def unit_columns(matrix: sparse.csr_array) -> tuple[sparse.csr_array, sparse.csr_array]:
    """The matrix with columns of length 1, transposed and as it stands."""
    columns = matrix.T.tocsr()
    unit = scaled_rows(columns, reciprocal(np.sqrt(columns.power(2).sum(axis=1))))
    return unit, unit.T.tocsr()


def sparse_times(left: sparse.csr_array, right: sparse.csr_array) -> np.ndarray:
    """`left @ right`, straight into a dense array."""
    out = np.zeros((left.shape[0], right.shape[1]))
    _add_product(rows_of(left, np.float64), rows_of(right, np.float64), out)
    return out


@kernel
def _add_product(left: Rows, right: Rows, out: np.ndarray) -> None:
    offsets, columns, values = right
    for i, row in enumerate(out):
        for entry in range(left[0][i], left[0][i + 1]):
            via, weight = left[1][entry], left[2][entry]
            for other in range(np.uint64(offsets[via]), np.uint64(offsets[via + 1])):
                row[np.uint32(columns[other])] += weight * values[other]
