"""Small operations on sparse matrices that SciPy would do through a full product."""

import numpy as np
from scipy import sparse


def reciprocal(values: np.ndarray) -> np.ndarray:
    """1 / values, and 0 where a value is 0."""
    return np.divide(1.0, values, out=np.zeros(values.shape), where=values != 0)


def scaled_rows(matrix: sparse.csr_array, scale: np.ndarray) -> sparse.csr_array:
    """`diag(scale) @ matrix`."""
    values = matrix.data * np.repeat(scale, np.diff(matrix.indptr))
    return sparse.csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def scaled_columns(matrix: sparse.csr_array, scale: np.ndarray) -> sparse.csr_array:
    """`matrix @ diag(scale)`."""
    values = matrix.data * scale[matrix.indices]
    return sparse.csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def selection(positions: np.ndarray, size: int) -> sparse.csr_array:
    """These rows of the identity matrix."""
    count = len(positions)
    columns, offsets = np.asarray(positions, np.int32), np.arange(count + 1, dtype=np.int32)
    return sparse.csr_array((np.ones(count), columns, offsets), shape=(count, size))
