"""One run's slice of an array, as compiled code sees it: an address and a layout, unchecked."""

from typing import Any, NamedTuple

from numba import carray, float32, int32, int64, types
from numba.extending import intrinsic

from hcp.backends.cpu.simd import (
    LANES,
    Vector,
    inlined,
    load_all,
    load_some,
    store_all,
    store_some,
    width_of,
    zeros,
)


class Matrix(NamedTuple):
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
