"""The matrix product, for the sizes that a step has.

A panel of `b` is copied to a buffer that stays in the first-level cache, and tiles of six rows of
the result are summed in registers, reading `a` where it lies. Each element is summed in the order
of k, whatever the tiling, so the bits depend on neither the threads nor the vector width.
An argument `zero` is a vector of zeros, whose type sets the width that a function is compiled for.
"""

from typing import Literal, TypeAlias

from hcp.backends.cpu.bfloat import multiply_add
from hcp.backends.cpu.simd import (
    FEATURES,
    LANES,
    Matrix,
    Vector,
    at,
    compiled,
    get,
    get_or,
    inlined,
    load_all,
    put,
    real,
    store_all,
    total,
    transpose_block,
    width_of,
    zeros,
)
from hcp.backends.cpu.table import PANEL_BYTES

# Six rows of this width fill 24 of the 32 registers of AVX-512 and NEON, and 12 of AVX2's 16.
WIDTH = 64 if "+avx512f" in FEATURES else 16
TILE_ROWS = 6
PANEL_ROWS = 104 if WIDTH == 64 else 320
BLOCK_ROWS = 516  # rows of `a` that share the second-level cache
SMALL_B, BAND_ROWS = 100_000, 4  # numbers that fit the second-level cache well
assert 4 * WIDTH * (PANEL_ROWS + LANES) <= PANEL_BYTES
# Whether each element of `a` and `b` is two numbers in bfloat16. As a type, it costs no test.
Pairs: TypeAlias = Literal[True] | None


@inlined
def _tile(
    out: Matrix,
    a: Matrix,
    panel: int,
    i: int,
    j: int,
    ks: range,
    add: bool,
    zero: Vector,
    pairs: Pairs,
) -> None:
    """Sum six rows from i on, and a vector's width of columns from j on, over these k."""
    c0 = c1 = c2 = c3 = c4 = c5 = zero
    if add:
        c0, c1 = get_or(out, i, j, zero), get_or(out, i + 1, j, zero)
        c2, c3 = get_or(out, i + 2, j, zero), get_or(out, i + 3, j, zero)
        c4, c5 = get_or(out, i + 4, j, zero), get_or(out, i + 5, j, zero)
    for k in range(ks.start, ks.stop):
        b = load_all(panel + 4 * width_of(zero) * (k - ks.start), zero)
        c0 = multiply_add(real(a, i, k)[0], b, c0, pairs)
        c1 = multiply_add(real(a, i + 1, k)[0], b, c1, pairs)
        c2 = multiply_add(real(a, i + 2, k)[0], b, c2, pairs)
        c3 = multiply_add(real(a, i + 3, k)[0], b, c3, pairs)
        c4 = multiply_add(real(a, i + 4, k)[0], b, c4, pairs)
        c5 = multiply_add(real(a, i + 5, k)[0], b, c5, pairs)
    put(out, i, j, c0)
    put(out, i + 1, j, c1)
    put(out, i + 2, j, c2)
    put(out, i + 3, j, c3)
    put(out, i + 4, j, c4)
    put(out, i + 5, j, c5)


@inlined
def _row(out: Matrix, a: Matrix, b: Matrix, i: int, add: bool, pairs: Pairs) -> None:
    """Sum row i, reading `b` where it lies. A large one is read in bands, nearly in its order."""
    zero = zeros(64)
    band = b.rows if b.rows * b.columns <= SMALL_B else BAND_ROWS
    for number in range(-(-b.rows // band)):
        first = number * band
        for j in range(0, out.columns, 64):
            c = get_or(out, i, j, zero) if add or first > 0 else zero
            for k in range(first, min(first + band, b.rows)):
                c = multiply_add(real(a, i, k)[0], get_or(b, k, j, zero), c, pairs)
            put(out, i, j, c)


@compiled
def _panel(
    rows: range,
    out: Matrix,
    a: Matrix,
    b: Matrix,
    j: int,
    ks: range,
    add: bool,
    panel: int,
    zero: Vector,
    pairs: Pairs,
) -> int:
    """Add b[ks, j:j + width]'s part of the product to these rows, and return the width."""
    width: int = width_of(zero)
    if b.column_stride == 4:
        for k in range(ks.start, ks.stop):
            store_all(panel + 4 * width * (k - ks.start), get_or(b, k, j, zero))
    else:
        for column in range(j, j + width, LANES):
            for k in range(ks.start, ks.stop, LANES):
                block = at(b, k, column), b.column_stride, b.columns - column, ks.stop - k
                transpose_block(
                    *block, panel + 4 * (width * (k - ks.start) + column - j), 4 * width
                )
    tiled = rows.stop - (rows.stop - rows.start) % TILE_ROWS
    for i in range(rows.start, tiled, TILE_ROWS):
        _tile(out, a, panel, i, j, ks, add, zero, pairs)
    for i in range(tiled, rows.stop):
        c = get_or(out, i, j, zero) if add else zero
        for k in range(ks.start, ks.stop):
            line = load_all(panel + 4 * width * (k - ks.start), zero)
            c = multiply_add(real(a, i, k)[0], line, c, pairs)
        put(out, i, j, c)
    return width


@compiled
def _few_rows(rows: range, out: Matrix, a: Matrix, b: Matrix, add: bool, pairs: Pairs) -> None:
    """The product for too few rows to repay copying `b`, as in one stream's steps and recall."""
    for i in rows:
        if b.column_stride == 4:
            _row(out, a, b, i, add, pairs)
            continue
        columns = Matrix(b.address, b.columns, b.rows, b.column_stride, b.row_stride)
        for j in range(out.columns):
            dot = zeros(LANES)
            for k in range(0, b.rows, LANES):
                dot = multiply_add(get(a, i, k), get(columns, j, k), dot, pairs)
            real(out, i, j)[0] = real(out, i, j)[0] + total(dot) if add else total(dot)


@compiled
def matmul(
    rows: range, out: Matrix, a: Matrix, b: Matrix, add: bool, panel: int, pairs: Pairs
) -> None:
    if out.rows < TILE_ROWS:
        _few_rows(rows, out, a, b, add, pairs)
        return
    panels = -(-b.rows // PANEL_ROWS)
    for first in range(rows.start, rows.stop, BLOCK_ROWS):
        block = range(first, min(first + BLOCK_ROWS, rows.stop))
        for p in range(panels):
            ks = range(p * b.rows // panels, (p + 1) * b.rows // panels)
            onto = add or p > 0
            j = 0
            while j < out.columns:
                left = min(WIDTH, out.columns - j)
                if left > 48:
                    j += _panel(block, out, a, b, j, ks, onto, panel, zeros(64), pairs)
                elif left > 32:
                    j += _panel(block, out, a, b, j, ks, onto, panel, zeros(48), pairs)
                elif left > 16:
                    j += _panel(block, out, a, b, j, ks, onto, panel, zeros(32), pairs)
                else:
                    j += _panel(block, out, a, b, j, ks, onto, panel, zeros(16), pairs)
