"""SIMD vectors that hold a whole row of a float32 array, so that a kernel has no loop over columns.

A vector's length must be known when a kernel is compiled. So such a kernel takes a `Width`, whose
type has that length in it, and is compiled once for each width that it meets.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from bluffsolve.solver.runtime.arrays import Singles
from bluffsolve.solver.runtime.simd import SHORT, SimdVector, aligned_zeros, broadcast

Width = tuple[int, ...]  # one item for every `SHORT` columns
WORD = 64  # the lanes that `positive_bits` reports on


def width_for(columns: int) -> Width:
    """Round up to a power of two, so that there are few widths to compile."""
    return (0,) * (1 << ((columns - 1) // SHORT).bit_length())


def blank_rows(width: Width, count: int) -> Singles:
    return aligned_zeros(count * SHORT * len(width), np.float32).reshape(count, SHORT * len(width))


def _row_type(width: Any) -> SimdVector:
    return SimdVector(types.float32, SHORT * len(width))


def _address(context: Any, builder: Any, array: Any, args: Any, row: SimdVector) -> Any:
    data = context.data_model_manager[array].get(builder, args[0], "data")
    return builder.gep(builder.bitcast(data, row.vector.as_pointer()), [args[1]])


@intrinsic
def load_row(typing: Any, width: Any, array: Any, row: Any) -> Any:
    """Read a row of an array from `blank_rows`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, array, args[1:], _row_type(width)), align=4)

    return _row_type(width)(width, array, types.int64), emit


@intrinsic
def store_row(typing: Any, array: Any, row: Any, value: Any) -> Any:
    """Write such a row."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _address(context, builder, array, args, value), align=4)

    return types.void(array, types.int64, value), emit


@intrinsic
def row_of(typing: Any, width: Any, number: Any) -> Any:
    """Put a number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return broadcast(builder, args[1], signature.return_type.lanes)

    return _row_type(width)(width, types.float32), emit


def _positive(builder: Any, row: Any) -> Any:
    flags = builder.fcmp_ordered(">", row, ir.Constant(row.type, None))
    return builder.bitcast(flags, ir.IntType(row.type.count))


@intrinsic
def any_positive(typing: Any, row: Any) -> Any:
    """Say whether some lane is positive."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = _positive(builder, args[0])
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return types.boolean(row), emit


@intrinsic
def positive_bits(typing: Any, row: Any, first: Any) -> Any:
    """Return an integer whose bit i says whether the lane `first + i` is positive."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        wide = ir.IntType(max(row.lanes, WORD))
        bits = builder.zext(_positive(builder, args[0]), wide)
        return builder.trunc(builder.lshr(bits, builder.zext(args[1], wide)), ir.IntType(WORD))

    return types.int64(row, types.int64), emit
