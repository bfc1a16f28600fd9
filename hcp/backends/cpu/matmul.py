"""The matrix product, for the sizes that a step has.

A panel of `b` is copied to a buffer that stays in the first-level cache, and tiles of six rows of
the result are summed in registers, reading `a` where it lies. Each element is summed in the order
of k, whatever the tiling, so the bits depend on neither the threads nor the vector width.
"""

from numba.core.registry import cpu_target

from hcp.backends.cpu.matrix import Matrix, at, get, get_or, put, real
from hcp.backends.cpu.simd import (
    LANES,
    Vector,
    compiled,
    fma,
    inlined,
    load_all,
    store_all,
    total,
    transpose_block,
    width_of,
    zeros,
)

# Six rows of this width fill 24 of the 32 registers of AVX-512 and NEON, and 12 of AVX2's 16.
WIDTH = 64 if "+avx512f" in cpu_target.target_context.codegen().magic_tuple()[2] else 16
TILE_ROWS = 6
PANEL_ROWS = 104 if WIDTH == 64 else 320
BLOCK_ROWS = 516  # rows of `a` that share the second-level cache
PANEL_BYTES = 4 * WIDTH * (PANEL_ROWS + LANES)


@inlined
def _tile(
    out: Matrix, a: Matrix, panel: int, i: int, j: int, ks: range, add: bool, zero: Vector
) -> None:
    c0 = c1 = c2 = c3 = c4 = c5 = zero
    if add:
        c0, c1 = get_or(out, i, j, zero), get_or(out, i + 1, j, zero)
        c2, c3 = get_or(out, i + 2, j, zero), get_or(out, i + 3, j, zero)
        c4, c5 = get_or(out, i + 4, j, zero), get_or(out, i + 5, j, zero)
    for k in range(ks.start, ks.stop):
        b = load_all(panel + 4 * width_of(zero) * (k - ks.start), zero)
        c0 = fma(real(a, i, k)[0], b, c0)
        c1 = fma(real(a, i + 1, k)[0], b, c1)
        c2 = fma(real(a, i + 2, k)[0], b, c2)
        c3 = fma(real(a, i + 3, k)[0], b, c3)
        c4 = fma(real(a, i + 4, k)[0], b, c4)
        c5 = fma(real(a, i + 5, k)[0], b, c5)
    put(out, i, j, c0)
    put(out, i + 1, j, c1)
    put(out, i + 2, j, c2)
    put(out, i + 3, j, c3)
    put(out, i + 4, j, c4)
    put(out, i + 5, j, c5)


@inlined
def _row(out: Matrix, a: Matrix, b: Matrix, i: int, j: int, add: bool, zero: Vector) -> None:
    c = get_or(out, i, j, zero) if add else zero
    for k in range(b.rows):
        c = fma(real(a, i, k)[0], get_or(b, k, j, zero), c)
    put(out, i, j, c)


@compiled
def _panel(
    rows: range, out: Matrix, a: Matrix, b: Matrix, j: int, ks: range, add: bool, panel: int,
    zero: Vector,
) -> int:  # fmt: skip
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
        _tile(out, a, panel, i, j, ks, add, zero)
    for i in range(tiled, rows.stop):
        c = get_or(out, i, j, zero) if add else zero
        for k in range(ks.start, ks.stop):
            c = fma(real(a, i, k)[0], load_all(panel + 4 * width * (k - ks.start), zero), c)
        put(out, i, j, c)
    return width


@compiled
def _few_rows(rows: range, out: Matrix, a: Matrix, b: Matrix, add: bool) -> None:
    """Too few rows to repay copying `b`: one stream's steps, and recall."""
    for i in rows:
        if b.column_stride == 4:
            for j in range(0, out.columns, 64):
                _row(out, a, b, i, j, add, zeros(64))
            continue
        columns = Matrix(b.address, b.columns, b.rows, b.column_stride, b.row_stride)
        for j in range(out.columns):
            dot = zeros(LANES)
            for k in range(0, b.rows, LANES):
                dot = fma(get(a, i, k), get(columns, j, k), dot)
            real(out, i, j)[0] = real(out, i, j)[0] + total(dot) if add else total(dot)


@compiled
def matmul(rows: range, out: Matrix, a: Matrix, b: Matrix, add: bool, panel: int) -> None:
    if out.rows < TILE_ROWS:
        _few_rows(rows, out, a, b, add)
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
                    j += _panel(block, out, a, b, j, ks, onto, panel, zeros(64))
                elif left > 32:
                    j += _panel(block, out, a, b, j, ks, onto, panel, zeros(48))
                elif left > 16:
                    j += _panel(block, out, a, b, j, ks, onto, panel, zeros(32))
                else:
                    j += _panel(block, out, a, b, j, ks, onto, panel, zeros(16))
