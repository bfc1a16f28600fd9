"""Vectors of float32 for Numba, and the matrices in memory that they are read from and written to.

LLVM maps a vector onto AVX2, AVX-512 or NEON registers. Numba has no such type, and its
auto-vectoriser handles neither `exp` nor a register-blocked matrix product. Vectors support
+ - * / with each other and with numbers. Addresses are integers.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

from llvmlite import ir
from numba import carray, float32, int32, int64, njit, types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic, models, overload, register_model

LANES = 16
FEATURES = cpu_target.target_context.codegen().magic_tuple()[2].split(",")
Vector: TypeAlias = Any

FLOAT, INT32, VOID = ir.FloatType(), ir.IntType(32), ir.VoidType()
PART, INT_PART = ir.VectorType(FLOAT, LANES), ir.VectorType(INT32, LANES)
compiled = njit(error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)
inlined = njit(
    error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True, forceinline=True
)


class VectorType(types.Type):
    """One or more parts of 16 lanes. LLVM would compute a plain vector of 48 lane by lane."""

    def __init__(self, width: int) -> None:
        self.width = width
        self.parts = range(width // LANES)
        self.llvm = ir.ArrayType(PART, len(self.parts))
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


def shuffled(builder: Any, first: Any, second: Any, order: list[int]) -> Any:
    """Emit a vector of these lanes of two others, which are numbered as one."""
    lanes = ir.Constant(ir.VectorType(INT32, len(order)), order)
    return builder.shuffle_vector(first, second, lanes)


def _broadcast(builder: Any, value: Any) -> Any:
    vector = ir.Constant(ir.VectorType(value.type, LANES), ir.Undefined)
    vector = builder.insert_element(vector, value, INT32(0))
    return shuffled(builder, vector, vector, [0] * LANES)


def _part(builder: Any, value: Any, part: int) -> Any:
    return _broadcast(builder, value) if value.type == FLOAT else builder.extract_value(value, part)


def _pointer(builder: Any, address: Any, part: int) -> Any:
    return builder.gep(builder.inttoptr(address, PART.as_pointer()), [INT32(part)])


def _mask(builder: Any, count: Any, part: int) -> Any:
    lanes = ir.Constant(INT_PART, list(range(part * LANES, (part + 1) * LANES)))
    return builder.icmp_signed("<", lanes, _broadcast(builder, builder.trunc(count, INT32)))


def _by_part(signature: Any, emit: Callable[..., Any]) -> Any:
    """Typing and code for an intrinsic, from `emit(builder, part, *arguments)` for one part."""
    vector = next(argument for argument in signature.args if isinstance(argument, VectorType))

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        parts = [emit(builder, part, *args) for part in vector.parts]
        return cgutils.pack_array(builder, parts) if signature.return_type == vector else None

    return signature, generate


def lanewise(emit: Callable[..., Any], *operands: Any) -> Any:
    """Typing and code for an operation on vectors, in which a number stands for all lanes."""
    vector = next(operand for operand in operands if isinstance(operand, VectorType))
    signature = vector(*(vector if operand == vector else float32 for operand in operands))
    return _by_part(signature, lambda b, part, *args: emit(b, *(_part(b, a, part) for a in args)))


def _define(operation: Callable[..., Any], instruction: str) -> None:
    """Give vectors this Python operator, as this LLVM instruction."""

    @intrinsic
    def apply(_: Any, a: Any, b: Any) -> Any:
        return lanewise(lambda builder, x, y: getattr(builder, instruction)(x, y), a, b)

    def implement(a, b):  # type: ignore[no-untyped-def]  # Numba compares it with the lambda's
        if isinstance(a, VectorType) or isinstance(b, VectorType):
            return lambda a, b: apply(a, b)
        return None

    overload(operation, jit_options={"forceinline": True})(implement)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")


def emit_fma(builder: Any, a: Any, b: Any, c: Any) -> Any:
    return call(builder, "llvm.fmuladd.v16f32", PART, a, b, c)


@intrinsic
def fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c, in one instruction where there is one."""
    return lanewise(emit_fma, a, b, c)


def integers(value: int) -> Any:
    """An LLVM constant with this int32 in every lane."""
    return ir.Constant(INT_PART, [value] * LANES)


@intrinsic
def sqrt(_: Any, a: Any) -> Any:
    return lanewise(lambda builder, x: call(builder, "llvm.sqrt.v16f32", PART, x), a)


@intrinsic
def at_least(_: Any, a: Any, low: Any) -> Any:
    """The larger of the two. A NaN in `a` stays, so that divergence is never hidden."""
    return lanewise(lambda b, x, y: b.select(b.fcmp_ordered(">", y, x), y, x), a, low)


@intrinsic
def at_most(_: Any, a: Any, high: Any) -> Any:
    return lanewise(lambda b, x, y: b.select(b.fcmp_ordered("<", y, x), y, x), a, high)


@intrinsic
def _as_exponent(_: Any, a: Any) -> Any:
    """Shift each lane's lowest bits into the exponent's place."""

    def emit(builder: Any, x: Any) -> Any:
        bits = builder.bitcast(x, INT_PART)
        return builder.bitcast(builder.shl(bits, integers(23)), x.type)

    return lanewise(emit, a)


@intrinsic(prefer_literal=True)
def zeros(_: Any, width: Any) -> Any:
    vector = VectorType(width.literal_value)
    return vector(width), lambda *_: ir.Constant(vector.llvm, None)


def _reduction(vector: Any, name: str, flag: str, *start: Any) -> Any:
    assert vector.width == LANES

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        function = f"llvm.vector.reduce.{name}.v16f32"
        return call(builder, function, FLOAT, *start, _part(builder, args[0], 0), fastmath=[flag])

    return float32(vector), generate


@intrinsic
def total(_: Any, a: Any) -> Any:
    """The sum of the lanes."""
    return _reduction(a, "fadd", "reassoc", FLOAT(-0.0))


@intrinsic
def largest(_: Any, a: Any) -> Any:
    """The largest lane of a vector that holds no NaN."""
    return _reduction(a, "fmax", "nnan")


@intrinsic
def load_all(_: Any, address: Any, like: Any) -> Any:
    """A vector from memory, as wide as `like`."""

    def emit(builder: Any, part: int, address: Any, _: Any) -> Any:
        return builder.load(_pointer(builder, address, part), align=4)

    return _by_part(like(int64, like), emit)


@intrinsic
def store_all(_: Any, address: Any, vector: Any) -> Any:
    def emit(builder: Any, part: int, address: Any, value: Any) -> None:
        builder.store(_part(builder, value, part), _pointer(builder, address, part), align=4)

    return _by_part(types.none(int64, vector), emit)


@intrinsic
def load_some(_: Any, address: Any, count: Any, fill: Any) -> Any:
    """The first `count` lanes from memory, and the others from `fill`."""

    def emit(builder: Any, part: int, address: Any, count: Any, fill: Any) -> Any:
        place = _pointer(builder, address, part), INT32(4), _mask(builder, count, part)
        return call(builder, "llvm.masked.load.v16f32.p0", PART, *place, _part(builder, fill, part))

    return _by_part(fill(int64, int64, fill), emit)


@intrinsic
def store_some(_: Any, address: Any, count: Any, vector: Any) -> Any:
    def emit(builder: Any, part: int, address: Any, count: Any, value: Any) -> None:
        place = _pointer(builder, address, part), INT32(4), _mask(builder, count, part)
        call(builder, "llvm.masked.store.v16f32.p0", VOID, _part(builder, value, part), *place)

    return _by_part(types.none(int64, int64, vector), emit)


@intrinsic
def transpose_block(
    _: Any, source: Any, stride: Any, rows: Any, columns: Any, target: Any, target_stride: Any
) -> Any:
    """Write 16 x 16 numbers, transposed. Only the source's first `rows` x `columns` are read."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> None:
        source, stride, rows, columns, target, target_stride = args

        def row(start: Any, step: Any, number: int) -> Any:
            return _pointer(builder, builder.add(start, builder.mul(step, step.type(number))), 0)

        nothing = ir.Constant(PART, None)
        parts = []
        for n in range(LANES):
            count = builder.select(
                builder.icmp_signed("<", rows.type(n), rows), columns, rows.type(0)
            )
            place = row(source, stride, n), INT32(4), _mask(builder, count, 0)
            parts.append(call(builder, "llvm.masked.load.v16f32.p0", PART, *place, nothing))
        # Four perfect shuffles of 16 vectors transpose them.
        halves = [[half + n // 2 + n % 2 * LANES for n in range(LANES)] for half in (0, 8)]
        for _round in range(4):
            pairs = zip(parts[:8], parts[8:], strict=True)
            parts = [shuffled(builder, *pair, half) for pair in pairs for half in halves]
        for n, part in enumerate(parts):
            builder.store(part, row(target, target_stride, n), align=4)

    return types.none(*[int64] * 6), generate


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


class Matrix(NamedTuple):
    """One run's slice of an array, as an address and a layout. No index is checked."""

    address: int
    rows: int
    columns: int
    row_stride: int  # in bytes
    column_stride: int


@intrinsic
def pointer(_: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.inttoptr(args[0], context.get_value_type(types.voidptr))

    return types.voidptr(int64), generate


@inlined
def at(m: Matrix, row: int, column: int) -> int:
    return m.address + row * m.row_stride + column * m.column_stride


@inlined
def columns_of(m: Matrix, first: int, count: int) -> Matrix:
    return Matrix(at(m, 0, first), m.rows, count, m.row_stride, m.column_stride)


@inlined
def real(m: Matrix, row: int, column: int) -> Any:
    """A float32 element, to read or write as `real(m, row, column)[0]`."""
    return carray(pointer(at(m, row, column)), 1, float32)


@inlined
def whole(m: Matrix, row: int, column: int) -> Any:
    """An int32 element, to read or write as `whole(m, row, column)[0]`."""
    return carray(pointer(at(m, row, column)), 1, int32)


@inlined
def get_or(m: Matrix, row: int, column: int, fill: Vector) -> Vector:
    """A vector from a contiguous row. Lanes past the row's end come from `fill`."""
    address = m.address + row * m.row_stride + 4 * column
    if column + width_of(fill) <= m.columns:
        return load_all(address, fill)
    return load_some(address, m.columns - column, fill)


@inlined
def get(m: Matrix, row: int, column: int) -> Vector:
    return get_or(m, row, column, zeros(LANES))


@inlined
def put(m: Matrix, row: int, column: int, vector: Vector) -> None:
    """Write a vector into a contiguous row, up to the row's end."""
    address = m.address + row * m.row_stride + 4 * column
    if column + width_of(vector) <= m.columns:
        store_all(address, vector)
    else:
        store_some(address, m.columns - column, vector)
