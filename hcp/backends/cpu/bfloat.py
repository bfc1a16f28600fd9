"""Vectors whose lanes each hold two numbers in bfloat16, which is a float32's upper half.

A processor without the instructions gets the same rounding, and sums in the same order.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from hcp.backends.cpu.simd import (
    FEATURES,
    INT_PART,
    LANES,
    PART,
    call,
    emit_fma,
    integers,
    lanewise,
    shuffled,
)

NATIVE = "+avx512bf16" in FEATURES


class _BfloatType(ir.Type):
    """LLVM's type `bfloat`, which llvmlite lacks."""

    def _to_string(self) -> str:
        return "bfloat"


_HALVES = ir.VectorType(_BfloatType(), 2 * LANES)


def _rounded(builder: Any, first: Any, second: Any) -> Any:
    """Round two vectors to 32 words of 16 bits, in order. A tie goes to the even one."""
    word = ir.IntType(16)
    if NATIVE:
        both = call(builder, "llvm.x86.avx512bf16.cvtne2ps2bf16.512", _HALVES, second, first)
        return builder.bitcast(both, ir.VectorType(word, 2 * LANES))

    def upper_half(value: Any) -> Any:
        bits = builder.bitcast(value, INT_PART)
        odd = builder.and_(builder.lshr(bits, integers(16)), integers(1))
        nearest = builder.add(builder.add(bits, integers(0x7FFF)), odd)
        return builder.trunc(builder.lshr(nearest, integers(16)), ir.VectorType(word, LANES))

    return shuffled(builder, upper_half(first), upper_half(second), list(range(2 * LANES)))


@intrinsic
def folded(_: Any, first: Any, second: Any) -> Any:
    """Round two vectors into one, in order, so that neighbouring numbers share a lane."""
    return lanewise(lambda b, x, y: b.bitcast(_rounded(b, x, y), PART), first, second)


@intrinsic
def paired(_: Any, low: Any, high: Any) -> Any:
    """Round two vectors into one, in which lane n holds lane n of both."""
    alternating = [n // 2 + n % 2 * LANES for n in range(2 * LANES)]

    def emit(builder: Any, low: Any, high: Any) -> Any:
        words = _rounded(builder, low, high)
        return builder.bitcast(shuffled(builder, words, words, alternating), PART)

    return lanewise(emit, low, high)


def _emit_dot_of_pairs(builder: Any, a: Any, b: Any, c: Any) -> Any:
    if NATIVE:
        halves = (builder.bitcast(x, _HALVES) for x in (a, b))
        return call(builder, "llvm.x86.avx512bf16.dpbf16ps.512", PART, c, *halves)
    words = [builder.bitcast(x, INT_PART) for x in (a, b)]
    uppers = [builder.and_(word, integers(-0x10000)) for word in words]
    lowers = [builder.shl(word, integers(16)) for word in words]
    for a_half, b_half in (uppers, lowers):
        c = emit_fma(builder, builder.bitcast(a_half, PART), builder.bitcast(b_half, PART), c)
    return c


@intrinsic
def multiply_add(_: Any, a: Any, b: Any, c: Any, pairs: Any) -> Any:
    """a * b + c. Unless `pairs` is None, a and b hold pairs, and both products are added."""
    emit = emit_fma if isinstance(pairs, types.NoneType) else _emit_dot_of_pairs
    signature, generate = lanewise(emit, a, b, c)

    def without_pairs(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return generate(context, builder, signature, args[:3])

    return signature.return_type(*signature.args, pairs), without_pairs
