"""Building and inverting one dense symmetric matrix, in place."""

from itertools import combinations_with_replacement
from typing import Any

import numpy as np
from scipy import linalg, sparse

from neorec import machine, parallel, progress
from neorec.errors import InvalidInput, TooLarge, option
from neorec.linalg.products import Rows, rows_of
from neorec.parallel import kernel

TILE = 64
# OpenBLAS's threaded Cholesky crashes on a matrix of 27,000 rows, and ignores Ctrl-C long before.
LARGEST_FOR_LAPACK = 12_000
BLOCK = 1024
LARGEST_SIDE = 46_000  # past this, one inversion takes over twenty minutes on two cores
FRUGAL_METHODS = (
    "These methods work at any size: blend, bpr, ca-bpr, rp3beta, lplus, cos-lplus, commute, "
    "pca-commute, one-way, return, knn, cosine, dijkstra and popular."
)


def has_room(side: int, dtype: Any) -> bool:
    """Whether a square matrix of this side can be held and inverted."""
    return side <= LARGEST_SIDE and machine.fits(side**2 * np.dtype(dtype).itemsize)


def require_room(side: int, dtype: Any, method: str) -> None:
    """Refuse a method whose matrix does not fit, before it allocates."""
    job = f"{method}'s {side:,} x {side:,} matrix"
    machine.require_memory(side**2 * np.dtype(dtype).itemsize, job, FRUGAL_METHODS)
    if side > LARGEST_SIDE:
        raise TooLarge(f"{job} is past the limit of {LARGEST_SIDE:,} a side. {FRUGAL_METHODS}")


def gram(
    matrix: sparse.csr_array, transpose: sparse.csr_array, scale: np.ndarray, dtype: Any
) -> np.ndarray:
    """The upper triangle of `matrix.T @ diag(scale) @ matrix`."""
    matrix.sort_indices()
    out = np.zeros((matrix.shape[1],) * 2, dtype)
    rows, columns, scale = rows_of(matrix, dtype), rows_of(transpose, dtype), scale.astype(dtype)
    parallel.run(
        lambda span: _gram_rows(rows, columns, scale, out, span.start, span.stop),
        parallel.spans(len(out), 2 * TILE),
    )
    return out


def invert(upper: np.ndarray) -> np.ndarray:
    """Overwrite a positive definite matrix, given by its upper triangle, with its whole inverse."""
    (_by_lapack if len(upper) <= LARGEST_FOR_LAPACK else _by_blocks)(upper)
    parallel.run(
        lambda span: _mirror(upper, span.start, span.stop), parallel.spans(len(upper), 4 * TILE)
    )
    return upper


def _by_lapack(upper: np.ndarray) -> None:
    factor, inverse = linalg.get_lapack_funcs(("potrf", "potri"), (upper,))
    # To LAPACK, which reads by columns, this memory holds the lower triangle.
    _, failed = factor(upper.T, lower=True, clean=False, overwrite_a=True)
    if failed:
        raise InvalidInput(
            "The graph's matrix is too close to singular to invert. "
            f"Leave out {option('weight')}, or raise the method's regularisation."
        )
    inverse(upper.T, lower=True, overwrite_c=True)


def _by_blocks(upper: np.ndarray) -> None:
    """Eliminate one block after another, which leaves minus the inverse, in LAPACK's n^3 steps."""
    blocks = parallel.spans(len(upper), BLOCK)
    with progress.task("Inverting block by block", len(blocks)) as advance:
        for pivot in blocks:
            _sweep(upper, pivot, [block for block in blocks if block != pivot])
            advance(1)
    np.negative(upper, out=upper)


def _sweep(upper: np.ndarray, pivot: slice, others: list[slice]) -> None:
    inverse = invert(upper[pivot, pivot].copy())
    column = [upper[at, pivot] if at.start < pivot.start else upper[pivot, at].T for at in others]
    solved = list(parallel.each(lambda tile: tile @ inverse, column))

    def update(pair: tuple[int, int]) -> None:
        i, j = pair
        upper[others[i], others[j]] -= solved[i] @ column[j].T

    parallel.run(update, combinations_with_replacement(range(len(others)), 2))
    for tile, values in zip(column, solved, strict=True):
        tile[:] = values
    upper[pivot, pivot] = -inverse


def quadratic(vectors: sparse.csr_array, symmetric: np.ndarray) -> np.ndarray:
    """`v @ symmetric @ v` for each row v."""
    out, rows = np.zeros(vectors.shape[0]), rows_of(vectors, np.float64)
    parallel.run(
        lambda span: _quadratic(rows, symmetric, out, span.start, span.stop),
        parallel.spans(len(out), 16 * TILE),
    )
    return out


@kernel
def _gram_rows(
    matrix: Rows, transpose: Rows, scale: np.ndarray, out: np.ndarray, first: int, last: int
) -> None:
    offsets, columns, values = matrix
    for i in range(first, last):
        row = out[i]
        for entry in range(transpose[0][i], transpose[0][i + 1]):
            via = transpose[1][entry]
            weight = transpose[2][entry] * scale[via]
            other = np.uint64(offsets[via + 1])
            while True:  # from the end of a sorted row back to i itself, which is in it
                other -= np.uint64(1)
                j = np.uint32(columns[other])
                row[j] += weight * values[other]
                if j <= i:
                    break


@kernel
def _mirror(matrix: np.ndarray, first: int, last: int) -> None:
    for corner in range(0, last, TILE):
        for i in range(first, last):
            for j in range(corner, min(corner + TILE, i)):
                matrix[i, j] = matrix[j, i]


@kernel
def _quadratic(
    vectors: Rows, symmetric: np.ndarray, out: np.ndarray, first: int, last: int
) -> None:
    offsets, columns, values = vectors
    for v in range(first, last):
        own, weight = columns[offsets[v] : offsets[v + 1]], values[offsets[v] : offsets[v + 1]]
        for a in range(len(own)):
            row, before = symmetric[own[a]], 0.0
            for b in range(a):
                before += weight[b] * row[np.uint32(own[b])]
            out[v] += weight[a] * (2 * before + weight[a] * row[own[a]])
