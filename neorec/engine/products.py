"""Sparse times dense, at the speed of the cache rather than of memory.

The dense side is cut into narrow panels. A panel stays in cache while every sparse row passes over
it, and a row's running sum stays in vector registers.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from scipy import sparse

from neorec.engine.parallel import kernel

PANEL_BYTES = 256  # eight AVX2 registers

Rows = tuple[np.ndarray, np.ndarray, np.ndarray]


def rows_of(matrix: sparse.csr_array, dtype: Any) -> Rows:
    """A sparse matrix as kernels take it: offsets, columns and values, always of the same types."""
    parts = (matrix.indptr, np.int64), (matrix.indices, np.int32), (matrix.data, dtype)
    offsets, columns, values = (np.asarray(part, kind) for part, kind in parts)
    return offsets, columns, values


def times(left: sparse.csr_array, right: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
    """`left @ right` in `right`'s precision. `right` and `out` may be transposed views."""
    out = np.empty((left.shape[0], right.shape[1]), right.dtype) if out is None else out
    if right.flags.c_contiguous and left.nnz < 2 * len(right):  # too little reuse to pay for panels
        out[:] = left.astype(right.dtype, copy=False) @ right
    else:
        _times(rows_of(left, right.dtype), right, out)
    return out


def times_transposed(left: np.ndarray, right: sparse.csr_array) -> np.ndarray:
    """`left @ right.T` in `left`'s precision."""
    out = np.empty((len(left), right.shape[0]), left.dtype)
    times(right, left.T, out.T)
    return out


@kernel
def _times(left: Rows, right: np.ndarray, out: np.ndarray) -> None:
    full = PANEL_BYTES // right.itemsize
    panel, product = new_panel(len(right), right), new_panel(len(out), right)
    for first in range(0, right.shape[1], full):
        width = min(full, right.shape[1] - first)
        _copy(right[:, first:], panel, width)
        times_panel(left, panel, product)
        _copy(product, out[:, first:], width)


@kernel
def _copy(source: np.ndarray, target: np.ndarray, width: int) -> None:
    for row in range(len(source)):
        for column in range(width):
            target[row, column] = source[row, column]


@kernel
def new_panel(rows: int, like: np.ndarray) -> np.ndarray:
    """A panel of zeros whose rows start on cache lines."""
    width = PANEL_BYTES // like.itemsize
    space = np.zeros((rows + 1) * width, like.dtype)
    skip = np.int64(space.ctypes.data) % 64 // like.itemsize
    return space[width - skip : (rows + 1) * width - skip].reshape(rows, width)


@kernel
def times_panel(left: Rows, panel: np.ndarray, out: np.ndarray) -> None:
    """`out = left @ panel`, for arrays made by `new_panel`."""
    offsets, columns, values = left
    for row in range(len(out)):
        _weighted_sum(offsets[row], offsets[row + 1], columns, values, panel, out, row)


@intrinsic
def _weighted_sum(
    _: Any, start: Any, stop: Any, columns: Any, values: Any, panel: Any, out: Any, row: Any
) -> Any:
    """out[row] = sum over i in start..stop of values[i] * panel[columns[i]].

    Written with LLVM's vector type, because numba would keep the running sum in memory.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        start, stop, *arrays, row = arguments
        columns, values, panel, out = (
            context.make_array(kind)(context, builder, array).data
            for kind, array in zip(signature.args[2:6], arrays, strict=True)
        )
        number = signature.args[4].dtype
        lanes = PANEL_BYTES * 8 // number.bitwidth
        vector = ir.VectorType(context.get_value_type(number), lanes)
        panel, out = (builder.bitcast(array, vector.as_pointer()) for array in (panel, out))
        zeros, first_lane = vector(None), ir.VectorType(ir.IntType(32), lanes)(None)
        total = cgutils.alloca_once_value(builder, zeros)
        with cgutils.for_range_slice(builder, start, stop, start.type(1)) as (i, _):
            column, value = (builder.load(builder.gep(array, [i])) for array in (columns, values))
            value = builder.insert_element(zeros, value, ir.IntType(32)(0))
            weights = builder.shuffle_vector(value, zeros, first_lane)
            term = builder.load(builder.gep(panel, [column]), align=8)
            term = builder.fmul(weights, term, flags=["contract"])
            builder.store(builder.fadd(builder.load(total), term, flags=["contract"]), total)
        builder.store(builder.load(total), builder.gep(out, [row]), align=8)

    return types.void(start, stop, columns, values, panel, out, row), generate
