"""The CPU backend: NumPy arrays, and threads that replay launches in compiled kernels.

The kernels load only when one is to run.
"""

import functools
import math
import platform
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from hcp.backends.base import Backend, Program
from hcp.backends.cpu.table import (
    CANCELLED,
    CLAIMS,
    CODES,
    PANEL_BYTES,
    SIGNAL_SPACING,
    table_of,
    with_pairs,
)
from hcp.backends.devices import cores, host_memory
from hcp.backends.launches import Array, Launch

LINE = 16  # numbers in a cache line
# A further thread pays only if it gets this much arithmetic for each time the threads meet.
FLOPS_A_LAUNCH = 400_000
READING_FLOPS = 16  # that take as long as reading one number of a large matrix
BRIEF_FLOPS = 5e9  # so little that Ctrl-C can wait for it


class CpuBackend(Backend):
    kind = "cpu"
    kernel_names = CODES

    def __init__(self, threads: int | None = None) -> None:
        """Use exactly this many threads, or by default as many cores as the work can fill."""
        self.threads = threads
        self.description = processor()

    def zeros(self, runs: int, rows: int, columns: int, dtype: type = np.float32) -> Array:
        # An odd number of cache lines a row keeps rows aligned and spreads them over cache sets.
        stride = columns if columns < LINE else (math.ceil(columns / LINE) | 1) * LINE
        return _aligned(runs * rows * stride, dtype).reshape(runs, rows, stride)[:, :, :columns]

    def write(self, array: Array, values: Any) -> None:
        array[...] = values

    def read(self, array: Array) -> np.ndarray:
        return np.array(array)

    def memory(self) -> int:
        return host_memory()

    def gains_from_rounding(self) -> bool:
        """Only AMD's processors do. Intel's have the instruction, and no higher peak."""
        from hcp.backends.cpu.native import target

        name, features = target()
        return name.startswith("znver") and "+avx512bf16" in features

    def _as_kernels(self, launches: Sequence[Launch]) -> Program:
        if any(launch.name == "rounded_matmul" for launch in launches):
            launches = with_pairs(launches, self.zeros)
        return _Replay(launches, self.threads)

    def _array_context(self) -> np.errstate:
        return np.errstate(all="ignore")  # training itself looks for values that are not finite


class _Replay:
    """A program in which threads walk a table of launches together."""

    def __init__(self, launches: Sequence[Launch], threads: int | None) -> None:
        from hcp.backends.cpu.native import load_replay

        self.replay = load_replay()
        self.table = table_of(launches)
        self.launches = launches  # keeps the arrays alive: the table has only their addresses
        products = [launch.arrays for launch in launches if launch.name.endswith("matmul")]
        product_flops = sum(2 * out.size * a.shape[2] for out, a, _ in products)
        self.flops = product_flops + 50 * sum(launch.arrays[0].size for launch in launches)
        reading = READING_FLOPS * sum(b.size for _, _, b in products)
        useful_threads = max(1, max(product_flops, reading) // (FLOPS_A_LAUNCH * len(launches)))
        self.threads = threads or min(useful_threads, cores())
        self.panels = [_aligned(PANEL_BYTES // 4, np.float32) for _ in range(self.threads)]

    def __call__(self, repeats: int) -> None:
        signals = np.zeros(CLAIMS + SIGNAL_SPACING * self.threads, np.int64)
        table = self.table.ctypes.data, len(self.table)

        def share(thread: int) -> None:
            panel = self.panels[thread].ctypes.data
            self.replay(*table, repeats, thread, self.threads, signals.ctypes.data, panel)

        if self.threads == 1 and repeats * self.flops < BRIEF_FLOPS:
            share(0)
            return
        from concurrent.futures import ThreadPoolExecutor

        # The calling thread only waits, so that Ctrl-C reaches it in the middle of a long sweep.
        with ThreadPoolExecutor(self.threads) as pool:
            try:
                list(pool.map(share, range(self.threads)))
            finally:
                signals[CANCELLED] = 1


def _aligned(count: int, dtype: type) -> np.ndarray:
    """Zeros that start at the start of a cache line."""
    buffer: np.ndarray = np.zeros(count + LINE, dtype)
    start = -buffer.ctypes.data // 4 % LINE
    return buffer[start : start + count]


@functools.cache
def processor() -> str:
    """This processor's name, as a model records it."""
    info = Path("/proc/cpuinfo")
    name = re.search(r"model name\s*: (.+)", info.read_text()) if info.exists() else None
    return f"CPU: {name[1] if name else platform.machine()}"
