"""Machine instructions that the CFR kernels need and numba lacks: SIMD on rows, and atomics.

A *row* is `LANES` numbers of an array's dtype, float32 or float64. The operators and comparisons
of `runtime.simd` apply to it. Nothing here checks bounds.
"""

import sys
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from bluffsolve.solver.runtime.simd import SimdVector

Reals = NDArray[np.floating[Any]]  # float32 or float64
LANES = 8
_INT32, _INT64 = ir.IntType(32), ir.IntType(64)


def _row_of(dtype: Any) -> SimdVector:
    return SimdVector(dtype, LANES)


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    return builder.gep(context.make_array(kind)(context, builder, array).data, [index])


def _row_address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """Point to array[offset:offset + LANES], given these two arguments."""
    first = _address(context, builder, signature.args[0], *args[:2])
    return builder.bitcast(first, _row_of(signature.args[0].dtype).vector.as_pointer())


def _lane_addresses(context: Any, builder: Any, signature: Any, args: Any) -> list[Any]:
    """Point to array[indices[offset + lane]] for each lane, given these three arguments."""
    found = []
    for lane in range(LANES):
        offset = builder.add(args[2], _INT64(lane))
        index = builder.load(_address(context, builder, signature.args[1], args[1], offset))
        index = builder.zext(index, _INT64)
        found.append(_address(context, builder, signature.args[0], args[0], index))
    return found


@intrinsic
def load_row(typing: Any, array: Any, offset: Any) -> Any:
    """Read array[offset:offset + LANES]."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_row_address(context, builder, signature, args), align=4)

    return _row_of(array.dtype)(array, types.int64), emit


@intrinsic
def store_row(typing: Any, array: Any, offset: Any, row: Any) -> Any:
    """Write array[offset:offset + LANES]."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _row_address(context, builder, signature, args), align=4)

    return types.void(array, types.int64, _row_of(array.dtype)), emit


@intrinsic
def row_like(typing: Any, array: Any, number: Any) -> Any:
    """Put a number in every lane of a row of the array's dtype."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        blank = signature.return_type.vector(ir.Undefined)
        first = builder.insert_element(blank, args[1], _INT32(0))
        return builder.shuffle_vector(first, blank, ir.VectorType(_INT32, LANES)(None))

    return _row_of(array.dtype)(array, array.dtype), emit


@intrinsic
def either(typing: Any, left: Any, right: Any) -> Any:
    """Return the bitwise or of two rows: each lane is zero if and only if both are."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = ir.VectorType(ir.IntType(left.dtype.bitwidth), LANES)
        return builder.bitcast(builder.or_(*(builder.bitcast(a, bits) for a in args)), left.vector)

    return left(left, left), emit


@intrinsic
def any_nonzero(typing: Any, row: Any) -> Any:
    """Say whether some lane is not zero."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes = builder.fcmp_unordered("!=", args[0], row.vector(None))
        return builder.icmp_unsigned(
            "!=", builder.bitcast(lanes, ir.IntType(LANES)), ir.IntType(LANES)(0)
        )

    return types.boolean(row), emit


@intrinsic
def gather(typing: Any, array: Any, indices: Any, offset: Any) -> Any:
    """Read array[indices[offset:offset + LANES]]."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        row = signature.return_type.vector(ir.Undefined)
        for lane, address in enumerate(_lane_addresses(context, builder, signature, args)):
            row = builder.insert_element(row, builder.load(address), _INT32(lane))
        return row

    return _row_of(array.dtype)(array, indices, types.int64), emit


@intrinsic
def scatter_add(typing: Any, array: Any, indices: Any, offset: Any, row: Any) -> Any:
    """Add to array[indices[offset:offset + LANES]]. An index may occur several times."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        for lane, address in enumerate(_lane_addresses(context, builder, signature, args)):
            term = builder.extract_element(args[3], _INT32(lane))
            builder.store(builder.fadd(builder.load(address), term), address)

    return types.void(array, indices, types.int64, row), emit


@intrinsic
def do_not_unroll(typing: Any) -> Any:
    """Mark a loop that is mostly too short to gain by unrolling. It emits no instruction."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.asm(ir.FunctionType(ir.VoidType(), []), "", "", [], side_effect=True)

    return types.void(), emit


def _atomic(operation: str) -> Any:
    @intrinsic
    def update(typing: Any, counters: Any, index: Any, value: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            address = _address(context, builder, signature.args[0], args[0], args[1])
            return builder.atomic_rmw(operation, address, args[2], "acq_rel")

        return types.int64(counters, types.int64, types.int64), emit

    return update


# Each takes (counters, index, value), and returns what the counter held before.
atomic_add, atomic_max = _atomic("add"), _atomic("max")


@intrinsic
def atomic_load(typing: Any, counters: Any, index: Any) -> Any:
    """Read a counter, and see all that other threads wrote before they changed it."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, signature.args[0], args[0], args[1])
        return builder.load_atomic(address, "acquire", 8)

    return types.int64(counters, types.int64), emit


@intrinsic
def yield_core(typing: Any) -> Any:
    """Let any other thread that waits for this core run first."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        name = "SwitchToThread" if sys.platform == "win32" else "sched_yield"
        kind = ir.FunctionType(_INT32, [])
        builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [])

    return types.void(), emit
