"""Sparse times dense, at the speed of the cache rather than of memory.

The dense matrices are cut into narrow panels of columns. Of the factor's panel and the product's,
one stays in cache while the other streams by: the product's, if it is much the shorter.
"""

from typing import Any

import numpy as np
from scipy import sparse

from neorec.linalg.panels import PANEL_BYTES, gather, new_panel, prefetch, scatter
from neorec.parallel import kernel

CROWDED = 0.2  # with more of its cells filled, a sparse matrix is multiplied faster as a dense one
AHEAD = 8  # rows that are asked of memory before they are needed

Rows = tuple[np.ndarray, np.ndarray, np.ndarray]


def rows_of(matrix: sparse.csr_array, dtype: Any) -> Rows:
    """A sparse matrix as kernels take it: offsets, columns and values, always of the same types."""
    parts = (matrix.indptr, np.int64), (matrix.indices, np.int32), (matrix.data, dtype)
    offsets, columns, values = (np.asarray(part, kind) for part, kind in parts)
    return offsets, columns, values


def times(left: sparse.csr_array, right: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
    """`left @ right` in `right`'s precision. `right` and `out` may be transposed views."""
    out = np.empty((left.shape[0], right.shape[1]), right.dtype) if out is None else out
    wide = right.flags.c_contiguous and right.shape[1] * right.itemsize >= PANEL_BYTES
    if left.nnz > CROWDED * len(out) * len(right):
        out[:] = left.astype(right.dtype, copy=False).toarray() @ right
    elif wide and left.nnz <= len(out):  # rows are merely picked: nothing to cache
        out[:] = left.astype(right.dtype, copy=False) @ right
    elif wide and 4 * len(out) <= len(right):
        _times_by_columns(rows_of(left.T.tocsr(), right.dtype), right, out)
    else:
        _times_by_rows(rows_of(left, right.dtype), right, out)
    return out


def times_transposed(left: np.ndarray, right: sparse.csr_array) -> np.ndarray:
    """`left @ right.T` in `left`'s precision."""
    out = np.empty((len(left), right.shape[0]), left.dtype)
    times(right, left.T, out.T)
    return out


@kernel
def _times_by_rows(left: Rows, right: np.ndarray, out: np.ndarray) -> None:
    full = PANEL_BYTES // right.itemsize
    panel, product = new_panel(len(right), right), new_panel(len(out), right)
    for first in range(0, right.shape[1], full):
        width = min(full, right.shape[1] - first)
        _copy(right[:, first:], panel, width)
        times_panel(left, panel, product)
        _copy(product, out[:, first:], width)


@kernel
def _times_by_columns(columns: Rows, right: np.ndarray, out: np.ndarray) -> None:
    """Reads only the rows of `right` that count, and each of them once."""
    (offsets, rows, values), width = columns, right.shape[1]
    used, flat = np.flatnonzero(offsets[1:] > offsets[:-1]), right.reshape(-1)
    full, product = PANEL_BYTES // right.itemsize, new_panel(len(out), right)
    for start in range(0, width, full):
        first = min(start, width - full)  # the last panel overlaps the one before
        product[:] = 0
        for k, j in enumerate(used):
            prefetch(flat, used[min(k + AHEAD, len(used) - 1)] * width + first)
            scatter(offsets[j], offsets[j + 1], rows, values, flat, product, j * width + first)
        _copy(product, out[:, first:], full)


@kernel
def _copy(source: np.ndarray, target: np.ndarray, width: int) -> None:
    for row in range(len(source)):
        for column in range(width):
            target[row, column] = source[row, column]


@kernel
def times_panel(left: Rows, panel: np.ndarray, out: np.ndarray) -> None:
    """`out = left @ panel`, for arrays made by `new_panel`."""
    offsets, columns, values = left
    for row in range(len(out)):
        gather(offsets[row], offsets[row + 1], columns, values, panel, out, row)
