"""Launches as a table of numbers, which compiled code can walk. Imports no Numba."""

import math
import struct
from collections.abc import Callable, Sequence
from enum import IntEnum

import numpy as np

from hcp.backends.launches import Array, Launch
from hcp.backends.rounding import COLUMNS, ROWS, with_copies

Op = IntEnum(
    "Op",
    "read carry gather matmul sigmoid softmax squared average output_error squared_error "
    "softmax_back add sigmoid_back scatter scale squares clip momentum adam tick choose "
    "rounded_matmul pair_rows pair_columns",
)
CODES = {op.name: op.value for op in Op}
PAIRING = {ROWS: "pair_rows", COLUMNS: "pair_columns"}  # by the axis that a product sums over
MAX_ARRAYS, MAX_SCALARS = 6, 3
# A layout is an array's address and the stride between its runs, then the rest of a `Matrix`.
LAUNCH = np.dtype(
    [
        ("op", "i8"),
        ("runs", "i8"),
        ("layouts", "i8", (MAX_ARRAYS, 6)),
        ("scalars", "f8", MAX_SCALARS),
    ]
)
# int64 slots that the threads share, in cache lines of their own. Each share has a claim.
FINISHED, CANCELLED, CLAIMS, SIGNAL_SPACING = 0, 16, 32, 16
PANEL_BYTES = 30_720  # each thread's buffer for the matrix product
_SCALARS_AT = LAUNCH.itemsize - LAUNCH["scalars"].itemsize


def table_of(launches: Sequence[Launch]) -> np.ndarray:
    """A row of type `LAUNCH` for each launch. It holds only the addresses of their arrays."""
    table = bytearray()
    for launch in launches:
        wholes = [CODES[launch.name], len(launch.arrays[0])]
        for array in launch.arrays:
            _, rows, columns = array.shape
            run_stride, row_stride, column_stride = array.strides
            wholes += array.ctypes.data, run_stride, rows, columns, row_stride, column_stride
        row = struct.pack(f"{len(wholes)}q", *wholes).ljust(_SCALARS_AT, b"\0")
        row += struct.pack(f"{len(launch.scalars)}d", *launch.scalars)
        table += row.ljust(LAUNCH.itemsize, b"\0")
    return np.frombuffer(table, LAUNCH)


def with_pairs(launches: Sequence[Launch], zeros: Callable[..., Array]) -> list[Launch]:
    """The same launches, where each rounded product reads copies that hold pairs of numbers.

    Two numbers in bfloat16 fill the place of one float32, so the one matrix product serves for
    both. Neighbours along the summed axis are paired, and one instruction multiplies two pairs.
    """

    def copy_for(shape: tuple[int, ...], summed: int) -> tuple[str, Array]:
        halved = list(shape)
        halved[summed] = math.ceil(shape[summed] / 2)
        return PAIRING[summed], zeros(*halved)

    return with_copies(launches, copy_for)
