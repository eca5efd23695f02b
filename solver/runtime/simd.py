"""numba values that hold several numbers and compute on all of them at once.

A regret update does a few dozen multiplications at a time. On loops that short, numba's own
vectoriser spends longer on set-up than on arithmetic, and keeps no running sum in registers.
These intrinsics emit LLVM vector instructions, which LLVM lowers for any processor.

An array's dtype picks the width: `SINGLES` lanes of float32, or `DOUBLES` lanes of float64.
The `short` functions have `SHORT` lanes of either. Nothing here checks bounds, so arrays must be
padded to a multiple of the width.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import DTypeLike, NDArray

SINGLES = 64
DOUBLES = 8
SHORT = 16
_FLAGS = ("contract", "nsz")
_CACHE_LINE = 64


def aligned_zeros(size: int, dtype: DTypeLike) -> NDArray[Any]:
    """Return zeros that start on a cache line, so that no load straddles two."""
    raw = np.zeros(size * np.dtype(dtype).itemsize + _CACHE_LINE, dtype=np.uint8)
    skip = -raw.ctypes.data % _CACHE_LINE
    return raw[skip : len(raw) - _CACHE_LINE + skip].view(dtype)


class SimdVector(types.Type):
    """numba's type for one SIMD register's worth of numbers."""

    def __init__(self, dtype: Any, lanes: int = 0) -> None:
        self.dtype, self.lanes = dtype, lanes or (SINGLES if dtype == types.float32 else DOUBLES)
        super().__init__(name=f"Lanes[{self.lanes} x {dtype}]")

    @property
    def vector(self) -> Any:
        number = ir.FloatType() if self.dtype == types.float32 else ir.DoubleType()
        return ir.VectorType(number, self.lanes)


@register_model(SimdVector)
class _SimdVectorModel(models.PrimitiveModel):
    """Tells numba to hold that type as an LLVM vector."""

    def __init__(self, manager: Any, lanes: SimdVector) -> None:
        super().__init__(manager, lanes, lanes.vector)


def _address(context: Any, builder: Any, signature: Any, args: Any, vector: Any) -> Any:
    data = context.data_model_manager[signature.args[0]].get(builder, args[0], "data")
    offset = context.cast(builder, args[1], signature.args[1], types.intp)
    return builder.bitcast(builder.gep(data, [offset]), vector.as_pointer())


def broadcast(builder: Any, number: Any, lanes: int) -> Any:
    blank, index = ir.Constant(ir.VectorType(number.type, lanes), ir.Undefined), ir.IntType(32)
    first = builder.insert_element(blank, number, index(0))
    return builder.shuffle_vector(first, blank, ir.Constant(ir.VectorType(index, lanes), None))


def _is_flat(kind: Any) -> bool:
    return (kind.ndim, kind.layout) == (1, "C") and kind.dtype in types.real_domain


@intrinsic
def load(typing: Any, array: Any, offset: Any) -> Any:
    """Read array[offset:offset + width]."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = signature.return_type.vector
        return builder.load(_address(context, builder, signature, args, vector), align=4)

    return (SimdVector(array.dtype)(array, offset), emit) if _is_flat(array) else None


@intrinsic
def store(typing: Any, array: Any, offset: Any, value: Any) -> Any:
    """Write array[offset:offset + width]."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _address(context, builder, signature, args, value.vector), align=4)

    fits = _is_flat(array) and isinstance(value, SimdVector) and value.dtype == array.dtype
    return (types.void(array, offset, value), emit) if fits else None


@intrinsic
def spread(typing: Any, number: Any) -> Any:
    """Put a float32 or a float64 in every lane."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return broadcast(builder, args[0], signature.return_type.lanes)

    return (SimdVector(number)(number), emit) if number in types.real_domain else None


@intrinsic
def short_load(typing: Any, array: Any, offset: Any) -> Any:
    """Read array[offset:offset + SHORT]."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = signature.return_type.vector
        return builder.load(_address(context, builder, signature, args, vector), align=4)

    return (SimdVector(array.dtype, SHORT)(array, offset), emit) if _is_flat(array) else None


@intrinsic
def short_spread(typing: Any, array: Any, number: Any) -> Any:
    """Put a number in every lane, in an array's precision."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return broadcast(builder, context.cast(builder, args[1], number, array.dtype), SHORT)

    return SimdVector(array.dtype, SHORT)(array, number), emit


def _masked(builder: Any, verb: str, result: Any, args: list[Any]) -> Any:
    """Call LLVM's masked load or store, which touches no memory in the lanes that are left out."""
    vector = args[0].type if verb == "store" else result
    name = f"llvm.masked.{verb}.v{SHORT}{vector.element.intrinsic_name}.p0"
    kind = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(get_or_insert_function(builder.module, kind, name), args)


def _first_lanes(builder: Any, count: Any) -> Any:
    index = ir.IntType(32)
    places = ir.Constant(ir.VectorType(index, SHORT), [*range(SHORT)])
    return builder.icmp_signed("<", places, broadcast(builder, builder.trunc(count, index), SHORT))


@intrinsic
def short_load_first(typing: Any, array: Any, offset: Any, count: Any) -> Any:
    """Read `count` numbers, or `SHORT` if that is less. The other lanes are 0."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = signature.return_type.vector
        address = _address(context, builder, signature, args, vector)
        rest = [ir.IntType(32)(4), _first_lanes(builder, args[2]), ir.Constant(vector, None)]
        return _masked(builder, "load", vector, [address, *rest])

    return SimdVector(array.dtype, SHORT)(array, offset, types.int64), emit


@intrinsic
def short_store_first(typing: Any, array: Any, offset: Any, count: Any, value: Any) -> Any:
    """Write the first `count` lanes only."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, signature, args, value.vector)
        mask = _first_lanes(builder, args[2])
        _masked(builder, "store", ir.VoidType(), [args[3], address, ir.IntType(32)(4), mask])

    fits = value == SimdVector(array.dtype, SHORT)
    return (types.void(array, offset, types.int64, value), emit) if fits else None


@intrinsic
def if_positive(typing: Any, test: Any, then: Any, otherwise: Any) -> Any:
    """Choose between two values, lane by lane."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        positive = builder.fcmp_ordered(">", args[0], ir.Constant(test.vector, None))
        return builder.select(positive, args[1], args[2])

    return (test(test, then, otherwise), emit) if test == then == otherwise else None


@intrinsic
def above(typing: Any, left: Any, right: Any) -> Any:
    """Return an integer whose bit i says whether left exceeds right in lane i."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered(">", *args), ir.IntType(left.vector.count))
        return builder.zext(bits, ir.IntType(64))

    return (types.int64(left, right), emit) if left == right else None


@intrinsic
def lowest_bit(typing: Any, bits: Any) -> Any:
    """Return the position of the lowest set bit."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], ir.IntType(1)(0))

    return types.int64(types.int64), emit


@intrinsic
def count_of(typing: Any, bits: Any) -> Any:
    """Return the number of set bits."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.ctpop(args[0])

    return types.int64(types.int64), emit


def _define(operation: Any, instruction: str) -> None:
    """An `overload` would do, but numba would compile it as one more function."""

    @type_callable(operation)
    def typing(context: Any) -> Any:
        return lambda left, right: left if isinstance(left, SimdVector) and left == right else None

    @lower_builtin(operation, SimdVector, SimdVector)
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return getattr(builder, instruction)(*args, flags=_FLAGS)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
