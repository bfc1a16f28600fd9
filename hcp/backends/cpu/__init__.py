"""The CPU backend: NumPy arrays and Numba kernels. The kernels load only when one is to run."""

import functools
import math
import platform
import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from hcp.backends.base import Backend, Program
from hcp.backends.cpu.pairs import with_pairs
from hcp.backends.cpu.table import CODES
from hcp.backends.devices import host_memory
from hcp.backends.launches import Array, Launch

LINE = 16  # numbers in a cache line


class CpuBackend(Backend):
    kind = "cpu"

    def __init__(self, threads: int | None = None) -> None:
        """Use exactly this many threads, or by default as many cores as the work can fill."""
        self.threads = threads
        self.description = processor()

    def zeros(self, runs: int, rows: int, columns: int, dtype: type = np.float32) -> Array:
        # An odd number of cache lines a row keeps rows aligned and spreads them over cache sets.
        stride = columns if columns < LINE else (math.ceil(columns / LINE) | 1) * LINE
        return aligned(runs * rows * stride, dtype).reshape(runs, rows, stride)[:, :, :columns]

    def write(self, array: Array, values: Any) -> None:
        array[...] = values

    def read(self, array: Array) -> np.ndarray:
        return np.array(array)

    def memory(self) -> int:
        return host_memory()

    def gains_from_rounding(self) -> bool:
        """AMD's processors have twice the peak in bfloat16. Intel's have the instruction only."""
        from hcp.backends.cpu.native import target

        name, features = target()
        return name.startswith("znver") and "+avx512bf16" in features

    def kernel_names(self) -> Collection[str]:
        return CODES

    def _fuse(self, launches: Sequence[Launch]) -> Program:
        from hcp.backends.cpu.threads import Threads

        return Threads(with_pairs(launches, self.zeros), self.threads)

    def _array_code(self) -> np.errstate:
        return np.errstate(all="ignore")  # training itself looks for values that are not finite


def aligned(count: int, dtype: type) -> np.ndarray:
    buffer: np.ndarray = np.zeros(count + LINE, dtype)
    start = -buffer.ctypes.data // 4 % LINE
    return buffer[start : start + count]


@functools.cache
def processor() -> str:
    info = Path("/proc/cpuinfo")
    name = re.search(r"model name\s*: (.+)", info.read_text()) if info.exists() else None
    return f"CPU: {name[1] if name else platform.machine()}"
