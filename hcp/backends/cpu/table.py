"""Launches as a table of numbers, which compiled code can walk. Imports no Numba."""

import struct
from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from hcp.backends.launches import Launch

Op = IntEnum(
    "Op",
    "read carry gather matmul sigmoid softmax squared average output_error squared_error "
    "softmax_back add sigmoid_back scatter scale squares clip momentum adam tick choose "
    "rounded_matmul pair_rows pair_columns",
)
CODES = {op.name: op.value for op in Op}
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
ARRIVALS, CANCELLED, SIGNALS = 0, 16, 32  # int64 slots that the threads share, a cache line apart
PANEL_BYTES = 30_720  # each thread's buffer for the matrix product
_SCALARS_AT = LAUNCH.itemsize - LAUNCH["scalars"].itemsize


def table_of(launches: Sequence[Launch]) -> np.ndarray:
    """It holds only the addresses of their arrays."""
    return np.frombuffer(bytearray().join(map(_row, launches)), LAUNCH)


def _row(launch: Launch) -> bytes:
    wholes = [CODES[launch.name], len(launch.arrays[0])]
    for array in launch.arrays:
        (_, rows, columns), strides = array.shape, array.strides
        wholes += array.ctypes.data, strides[0], rows, columns, strides[1], strides[2]
    packed = struct.pack(f"{len(wholes)}q", *wholes).ljust(_SCALARS_AT, b"\0")
    packed += struct.pack(f"{len(launch.scalars)}d", *launch.scalars)
    return packed.ljust(LAUNCH.itemsize, b"\0")
