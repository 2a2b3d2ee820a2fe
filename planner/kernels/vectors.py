"""SIMD operations on short rows of numbers, written as LLVM intrinsics. numba would handle one number at a time."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir

from planner.base.arrays import NEVER
from planner.kernels.jit import intrinsic

WORDS, BITS = 16, 64  # a row of bits is 16 words of 64 bits
_ROW = ir.VectorType(ir.IntType(BITS), WORDS)
_CACHE_LINE = 64  # bytes
LANES = 16  # a row of lengths has an integer in each SIMD lane


def new_rows(count: int, width: int = WORDS, kind: type = np.uint64) -> np.ndarray:
    """Rows of zeros, aligned to the processor's cache lines."""
    numbers: np.ndarray = np.zeros(count * width + _CACHE_LINE, kind)
    first = -numbers.ctypes.data % _CACHE_LINE // numbers.itemsize
    return numbers[first : first + count * width].reshape(count, width)


def _pointer(context: Any, builder: Any, kind: Any, row: Any, vector: Any) -> Any:
    return builder.bitcast(context.make_array(kind)(context, builder, row).data, vector.as_pointer())


def _operation(combine: Callable[[Any, Any, Any], Any], stores: bool) -> Any:
    """Make an intrinsic `operation(row, other)` that combines two rows of bits.

    The intrinsic returns whether the result has any bit set. If `stores`, it also writes the result to `row`.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        row, other = (
            _pointer(context, builder, kind, value, _ROW) for kind, value in zip(signature.args, arguments, strict=True)
        )
        result = combine(builder, builder.load(row, align=8), builder.load(other, align=8))
        if stores:
            builder.store(result, row, align=8)
        is_set = builder.icmp_unsigned("!=", result, ir.Constant(_ROW, None))
        return builder.icmp_unsigned(
            "!=", builder.bitcast(is_set, ir.IntType(WORDS)), ir.Constant(ir.IntType(WORDS), 0)
        )

    def operation(typing: Any, row: Any, other: Any) -> Any:
        import numba

        return numba.boolean(row, other), generate

    return intrinsic(operation)


def _without(builder: Any, row: Any, other: Any) -> Any:
    return builder.and_(row, builder.xor(other, ir.Constant(_ROW, [-1] * WORDS)))


add = _operation(lambda builder, row, other: builder.or_(row, other), stores=True)  # row |= other
copy = _operation(lambda builder, row, other: other, stores=True)  # row[:] = other
remove = _operation(_without, stores=True)  # row &= ~other
has_bits_outside = _operation(_without, stores=False)  # whether `row` has a bit that `other` lacks


@intrinsic
def _lower(typing: Any, row: Any, other: Any, step: Any) -> Any:
    import numba
    from numba.core import cgutils

    bits, lanes = row.dtype.bitwidth, row.shape[0] if isinstance(row, numba.types.NestedArray) else LANES
    vector = ir.VectorType(ir.IntType(bits), lanes)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        row, other = (_pointer(context, builder, signature.args[n], arguments[n], vector) for n in range(2))
        zeros, first_lane = ir.Constant(vector, None), ir.Constant(ir.VectorType(ir.IntType(32), lanes), None)
        step = builder.insert_element(zeros, arguments[2], ir.IntType(32)(0))
        old = builder.load(row, align=4)
        new = builder.add(builder.load(other, align=4), builder.shuffle_vector(step, zeros, first_lane))
        is_lower = builder.icmp_signed("<", new, old)
        builder.store(builder.select(is_lower, new, old), row, align=4)
        least = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(ir.IntType(bits), [vector]), f"llvm.vector.reduce.smin.v{lanes}i{bits}"
        )
        return builder.call(least, [builder.select(is_lower, new, ir.Constant(vector, [NEVER << bits - 32] * lanes))])

    return row.dtype(row, other, row.dtype), generate


# `lower(row, other, step)` sets `row = minimum(row, other + step)`, lane by lane. It returns the least value among the
# lanes that it lowered. If it lowered none it returns NEVER, which for 64-bit integers is in the high half.
# A row has LANES integers, unless it is a record's field, whose type gives its length.
lower = cast(Callable[[Any, Any, int], int], _lower)
