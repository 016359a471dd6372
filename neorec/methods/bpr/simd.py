"""Sixteen floats, one cache line, as a single value inside kernels.

Numba vectorises a loop of unknown length behind checks that cost more than a short row's
arithmetic. With these, one compiled kernel is fast for every number of factors. LLVM lowers them
to whatever registers the machine has.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

WIDTH = 16
_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)


def padded(matrix: np.ndarray) -> np.ndarray:
    """A float32 copy whose rows are whole, aligned cache lines, filled up with zeros."""
    rows, width = len(matrix), -(-matrix.shape[1] // WIDTH) * WIDTH
    memory = np.zeros(rows * width + WIDTH, np.float32)
    start = -memory.ctypes.data // memory.itemsize % WIDTH
    copy = memory[start : start + rows * width].reshape(rows, width)
    copy[:, : matrix.shape[1]] = matrix
    return copy


class _LineType(types.Type):
    pass


_line = _LineType("Line")


@register_model(_LineType)
class _LineModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind = signature.args[0]
    matrix = context.make_array(kind)(context, builder, arguments[0])
    cell = cgutils.get_item_pointer(context, builder, kind, matrix, arguments[1:3])
    return builder.bitcast(cell, _VECTOR.as_pointer())


def _shuffle(builder: Any, vector: Any, places: list[int]) -> Any:
    mask = ir.Constant(ir.VectorType(ir.IntType(32), len(places)), places)
    return builder.shuffle_vector(vector, vector, mask)


@intrinsic
def load(typing: Any, matrix: Any, row: Any, column: Any) -> Any:
    """The line that starts at `matrix[row, column]`, of a `padded` matrix."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return _line(matrix, types.intp, types.intp), generate


@intrinsic
def store(typing: Any, matrix: Any, row: Any, column: Any, line: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[3], _address(context, builder, signature, arguments), align=4)

    return types.void(matrix, types.intp, types.intp, _line), generate


@intrinsic
def splat(typing: Any, number: Any) -> Any:
    """A line of one number."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), arguments[0], ir.IntType(32)(0))
        return _shuffle(builder, first, [0] * WIDTH)

    return _line(types.float32), generate


@intrinsic
def total(typing: Any, line: Any) -> Any:
    """The sum of a line, always added in the same order."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = arguments[0]
        while half := vector.type.count // 2:
            halves = (list(range(start, start + half)) for start in (0, half))
            vector = builder.fadd(*(_shuffle(builder, vector, places) for places in halves))
        return builder.extract_element(vector, ir.IntType(32)(0))

    return types.float32(_line), generate


def _define(operation: Callable, instruction: str) -> None:
    @intrinsic
    def apply(typing: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return getattr(builder, instruction)(*arguments, flags=["contract"])

        return _line(_line, _line), generate

    @overload(operation)
    def on_lines(left, right):  # type: ignore[no-untyped-def]  # must match the lambda's
        return (lambda left, right: apply(left, right)) if left == right == _line else None


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
