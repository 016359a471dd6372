"""Panels: matrices so narrow that a whole row fits in vector registers.

Their inner loops are written with LLVM's vector type, because numba would keep that row in memory.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from neorec.parallel import kernel

PANEL_BYTES = 256  # eight AVX2 registers
LINE_BYTES = 64
_INT = ir.IntType(32)


@kernel
def new_panel(rows: int, like: np.ndarray) -> np.ndarray:
    """A panel of zeros whose rows start on cache lines."""
    width = PANEL_BYTES // like.itemsize
    space = np.zeros((rows + 1) * width, like.dtype)
    skip = np.int64(space.ctypes.data) % LINE_BYTES // like.itemsize
    return space[width - skip : (rows + 1) * width - skip].reshape(rows, width)


@intrinsic
def gather(
    _: Any, start: Any, stop: Any, places: Any, values: Any, panel: Any, out: Any, row: Any
) -> Any:
    """out[row] = sum over i in start..stop of values[i] * panel[places[i]]."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        code = _Code(context, builder, signature, arguments)
        total = cgutils.alloca_once_value(builder, code.vector(None))
        with code.entries() as (place, weight):
            code.add(total, weight, code.load(code.row(code.source, place)))
        code.store(code.row(code.out, arguments[-1]), code.load(total))

    return types.void(start, stop, places, values, panel, out, row), generate


@intrinsic
def scatter(
    _: Any, start: Any, stop: Any, places: Any, values: Any, flat: Any, out: Any, at: Any
) -> Any:
    """out[places[i]] += values[i] * (the row that starts at flat[at]), for i in start..stop."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        code = _Code(context, builder, signature, arguments)
        term = code.load(code.row(builder.gep(code.source, [arguments[-1]]), _INT(0)))
        with code.entries() as (place, weight):
            code.add(code.row(code.out, place), weight, term)

    return types.void(start, stop, places, values, flat, out, at), generate


@intrinsic
def prefetch(_: Any, flat: Any, at: Any) -> Any:
    """Start fetching the row that starts at flat[at]. The processor cannot foresee such strides."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array = context.make_array(signature.args[0])(context, builder, arguments[0])
        first = builder.bitcast(builder.gep(array.data, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [first.type, _INT, _INT, _INT])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for byte in range(0, PANEL_BYTES + 1, LINE_BYTES):  # to read, for all caches, as data
            builder.call(hint, [builder.gep(first, [_INT(byte)]), _INT(0), _INT(3), _INT(1)])

    return types.void(flat, at), generate


class _Code:
    """The instructions that `gather` and `scatter` are made of."""

    def __init__(self, context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        self.builder, (self.start, self.stop) = builder, arguments[:2]
        self.places, self.values, self.source, self.out = (
            context.make_array(kind)(context, builder, array).data
            for kind, array in zip(signature.args[2:6], arguments[2:6], strict=True)
        )
        number = signature.args[4].dtype
        lanes = PANEL_BYTES * 8 // number.bitwidth
        self.vector = ir.VectorType(context.get_value_type(number), lanes)

    @contextmanager
    def entries(self) -> Iterator[tuple[Any, Any]]:
        """A loop over the entries: each one's place, and its value in every lane."""
        builder, zeros = self.builder, self.vector(None)
        with cgutils.for_range_slice(builder, self.start, self.stop, self.start.type(1)) as (i, _):
            place, value = (builder.load(builder.gep(x, [i])) for x in (self.places, self.values))
            value = builder.insert_element(zeros, value, _INT(0))
            first_lane = ir.VectorType(_INT, self.vector.count)(None)
            yield place, builder.shuffle_vector(value, zeros, first_lane)

    def row(self, panel: Any, number: Any) -> Any:
        return self.builder.gep(self.builder.bitcast(panel, self.vector.as_pointer()), [number])

    def load(self, address: Any) -> Any:
        return self.builder.load(address, align=4)

    def store(self, address: Any, row: Any) -> None:
        self.builder.store(row, address, align=4)

    def add(self, address: Any, weight: Any, row: Any) -> None:
        term = self.builder.fmul(weight, row, flags=["contract"])
        self.store(address, self.builder.fadd(self.load(address), term, flags=["contract"]))
