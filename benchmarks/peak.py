"""The machine's float32 arithmetic limit, measured."""

import time
from collections.abc import Callable

import numpy as np
from numba import njit

from hcp.backends.cpu.matmul import WIDTH
from hcp.backends.cpu.simd import fma, load_all, store_all, zeros


@njit
def _multiply_adds(count: int, x: float, start: int) -> None:
    """Independent chains in registers, with no memory traffic."""
    factor = zeros(WIDTH) + x
    a, b, c = (
        load_all(start, factor),
        load_all(start + 4 * WIDTH, factor),
        load_all(start + 8 * WIDTH, factor),
    )
    d, e, f = a + 1.0, b + 1.0, c + 1.0
    for _ in range(count):
        a, b, c = fma(a, x, x), fma(b, x, x), fma(c, x, x)
        d, e, f = fma(d, x, x), fma(e, x, x), fma(f, x, x)
    store_all(start, a + b + c + d + e + f)


def _best(work: Callable[[], object]) -> float:
    seconds = []
    for _ in range(6):
        started = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - started)
    return min(seconds)


def peak_flops(device: str) -> float:
    """Of one core, or of the card in a large product."""
    if device == "cpu":
        lanes = np.linspace(0, 1, 3 * WIDTH, dtype=np.float32)
        return 2 * 6 * WIDTH * 10**7 / _best(lambda: _multiply_adds(10**7, 0.5, lanes.ctypes.data))
    from hcp.backends.gpu.library import import_cupy

    cupy = import_cupy()
    square = cupy.random.default_rng(0).random((8192, 8192), "float32")
    return 2 * 8192**3 / _best(lambda: float((square @ square)[0, 0]))
