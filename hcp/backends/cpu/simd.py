"""A vector of float32 for Numba, which LLVM maps onto AVX2, AVX-512 or NEON registers.

Numba has no such type, and its auto-vectoriser handles neither `exp` nor a register-blocked
matrix product. Vectors support + - * / with each other and with numbers. Addresses are integers.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import float32, int64, njit, types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

LANES = 16
Vector: TypeAlias = Any

FLOAT, INT32 = ir.FloatType(), ir.IntType(32)
compiled = njit(error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)
inlined = njit(
    error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True, forceinline=True
)


class VectorType(types.Type):
    def __init__(self, width: int) -> None:
        self.width = width
        self.llvm = ir.VectorType(FLOAT, width)
        super().__init__(f"Vector{width}")


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: VectorType) -> None:
        super().__init__(manager, vector, vector.llvm)


def call(builder: Any, name: str, result: Any, *args: Any, **options: Any) -> Any:
    """Emit a call of an LLVM intrinsic or a C function."""
    signature = ir.FunctionType(result, [arg.type for arg in args])
    function = cgutils.get_or_insert_function(builder.module, signature, name)
    return builder.call(function, args, **options)


def _broadcast(builder: Any, value: Any, width: int) -> Any:
    vector = ir.Constant(ir.VectorType(value.type, width), ir.Undefined)
    vector = builder.insert_element(vector, value, INT32(0))
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(INT32, width), None))


def _first_lanes(builder: Any, count: Any, width: int) -> Any:
    lanes = ir.Constant(ir.VectorType(INT32, width), list(range(width)))
    return builder.icmp_signed("<", lanes, _broadcast(builder, builder.trunc(count, INT32), width))


def _lanewise(emit: Callable[..., Any], *operands: Any) -> Any:
    """Typing and code for an operation on vectors, in which a number stands for all lanes."""
    vector = next(operand for operand in operands if isinstance(operand, VectorType))
    signature = vector(*(vector if operand == vector else float32 for operand in operands))

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        wide = [_broadcast(builder, a, vector.width) if a.type == FLOAT else a for a in args]
        return emit(builder, *wide)

    return signature, generate


def _define(operation: Callable[..., Any], instruction: str) -> None:
    @intrinsic
    def apply(_: Any, a: Any, b: Any) -> Any:
        return _lanewise(lambda builder, x, y: getattr(builder, instruction)(x, y), a, b)

    def implement(a, b):  # type: ignore[no-untyped-def]  # Numba compares it with the lambda's
        if isinstance(a, VectorType) or isinstance(b, VectorType):
            return lambda a, b: apply(a, b)
        return None

    overload(operation, jit_options={"forceinline": True})(implement)


for _operation in ("add", "sub", "mul"):
    _define(getattr(operator, _operation), f"f{_operation}")
_define(operator.truediv, "fdiv")


@intrinsic
def fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c, in one instruction where there is one."""

    def emit(builder: Any, *args: Any) -> Any:
        return call(builder, f"llvm.fmuladd.v{args[0].type.count}f32", args[0].type, *args)

    return _lanewise(emit, a, b, c)


@intrinsic
def sqrt(_: Any, a: Any) -> Any:
    return _lanewise(lambda builder, x: call(builder, f"llvm.sqrt.v{a.width}f32", x.type, x), a)


@intrinsic
def at_least(_: Any, a: Any, low: Any) -> Any:
    """The larger of the two. A NaN in `a` stays, so that divergence is never hidden."""
    return _lanewise(lambda b, x, y: b.select(b.fcmp_ordered(">", y, x), y, x), a, low)


@intrinsic
def at_most(_: Any, a: Any, high: Any) -> Any:
    return _lanewise(lambda b, x, y: b.select(b.fcmp_ordered("<", y, x), y, x), a, high)


@intrinsic
def _as_exponent(_: Any, a: Any) -> Any:
    """Shift each lane's lowest bits into the exponent's place."""

    def emit(builder: Any, x: Any) -> Any:
        bits = builder.bitcast(x, ir.VectorType(INT32, a.width))
        return builder.bitcast(builder.shl(bits, ir.Constant(bits.type, [23] * a.width)), x.type)

    return _lanewise(emit, a)


@intrinsic(prefer_literal=True)
def zeros(_: Any, width: Any) -> Any:
    vector = VectorType(width.literal_value)
    return vector(width), lambda *_: ir.Constant(vector.llvm, None)


@intrinsic
def total(_: Any, a: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        name = f"llvm.vector.reduce.fadd.v{a.width}f32"
        return call(builder, name, FLOAT, FLOAT(-0.0), args[0], fastmath=("reassoc",))

    return float32(a), generate


@intrinsic
def largest(_: Any, a: Any) -> Any:
    """The largest lane of a vector that holds no NaN."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        name = f"llvm.vector.reduce.fmax.v{a.width}f32"
        return call(builder, name, FLOAT, args[0], fastmath=("nnan",))

    return float32(a), generate


@intrinsic
def load_all(_: Any, address: Any, like: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.load(builder.inttoptr(args[0], like.llvm.as_pointer()), align=4)

    return like(int64, like), generate


@intrinsic
def store_all(_: Any, address: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, args: Any) -> None:
        builder.store(args[1], builder.inttoptr(args[0], vector.llvm.as_pointer()), align=4)

    return types.none(int64, vector), generate


@intrinsic
def load_some(_: Any, address: Any, count: Any, fill: Any) -> Any:
    """The first `count` lanes from memory, and the others from `fill`."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        pointer = builder.inttoptr(args[0], FLOAT.as_pointer())
        mask = _first_lanes(builder, args[1], fill.width)
        name = f"llvm.masked.load.v{fill.width}f32.p0"
        return call(builder, name, fill.llvm, pointer, INT32(4), mask, args[2])

    return fill(int64, int64, fill), generate


@intrinsic
def store_some(_: Any, address: Any, count: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, args: Any) -> None:
        pointer = builder.inttoptr(args[0], FLOAT.as_pointer())
        mask = _first_lanes(builder, args[1], vector.width)
        name = f"llvm.masked.store.v{vector.width}f32.p0"
        call(builder, name, ir.VoidType(), args[2], pointer, INT32(4), mask)

    return types.none(int64, int64, vector), generate


@intrinsic
def width_of(_: Any, vector: Any) -> Any:
    return int64(vector), lambda *_: ir.IntType(64)(vector.width)


_ROUND = 1.5 * 2**23 + 127  # adding it leaves round(x) + 127, the exponent of 2^x, in the low bits
_LN2_HIGH = 355 / 512  # few bits, so that multiples of it are exact
_LN2_LOW = math.log(2) - _LN2_HIGH
_LOG2_E = 1 / math.log(2)


@inlined
def exp(x: Vector) -> Vector:
    """e^x = 2^n * e^r with |r| <= ln(2) / 2, to two units in the last place, for |x| <= 87."""
    x = at_most(at_least(x, -87.0), 87.0)
    shifted = fma(x, _LOG2_E, _ROUND)
    n = shifted - _ROUND
    r = fma(n, -_LN2_LOW, fma(n, -_LN2_HIGH, x))
    series = fma(fma(fma(fma(r, 1 / 5040, 1 / 720), r, 1 / 120), r, 1 / 24), r, 1 / 6)
    return fma(fma(fma(series, r, 1 / 2), r, 1.0), r, 1.0) * _as_exponent(shifted)
