"""Has threads replay a table of launches."""

from collections.abc import Sequence

import numpy as np

from hcp.backends.cpu import aligned
from hcp.backends.cpu.native import load_replay
from hcp.backends.cpu.table import CANCELLED, PANEL_BYTES, SIGNALS, table_of
from hcp.backends.devices import cores
from hcp.backends.launches import Launch

# A further thread pays only if it gets this much arithmetic for each time the threads meet.
FLOPS_A_LAUNCH = 400_000
BRIEF_FLOPS = 5e9  # so little that Ctrl-C can wait for it


class Threads:
    def __init__(self, launches: Sequence[Launch], count: int | None) -> None:
        products = [launch.arrays for launch in launches if launch.name.endswith("matmul")]
        flops = sum(2 * out.size * a.shape[2] for out, a, _ in products)
        count = count or min(max(1, flops // (FLOPS_A_LAUNCH * len(launches))), cores())
        self.work = flops + 50 * sum(launch.arrays[0].size for launch in launches)
        self.launches = launches  # keeps the arrays alive: the table has only their addresses
        self.panels = [aligned(PANEL_BYTES // 4, np.float32) for _ in range(count)]
        self.replay = load_replay()
        self.table = table_of(launches)

    def __call__(self, repeats: int) -> None:
        signals, count = np.zeros(SIGNALS, np.int64), len(self.panels)
        table = self.table.ctypes.data, len(self.table)

        def share(thread: int) -> None:
            panel = self.panels[thread].ctypes.data
            self.replay(*table, repeats, thread, count, signals.ctypes.data, panel)

        if count == 1 and repeats * self.work < BRIEF_FLOPS:
            share(0)
            return
        from concurrent.futures import ThreadPoolExecutor

        # The calling thread only waits, so that Ctrl-C reaches it in the middle of a long sweep.
        with ThreadPoolExecutor(count) as pool:
            try:
                list(pool.map(share, range(count)))
            finally:
                signals[CANCELLED] = 1
