"""Training speed against the peers, as Markdown tables."""

import math
import time
from collections.abc import Sequence

import numpy as np

from benchmarks.cases import Case
from benchmarks.harness import Timing, measure
from benchmarks.markdown import ratio, row, spread, table
from benchmarks.peak import peak_flops


def report(cases: Sequence[Case], repeats: int, limit: float = math.inf) -> None:
    """A row that fails, or that would start after `limit` seconds, says so, and the rest run."""
    deadline = time.monotonic() + limit
    peak, sides = peak_flops(cases[0].device), ("hcp", *cases[0].peers)
    print(f"Measured peak: {peak / 1e9:.0f} GFLOP/s. Seconds, median (range) of {repeats}.")
    table("Work", *sides, "Ratio to the best peer", "hcp's share of float32's peak")
    measured: dict[str, dict[str, Timing]] = {}
    failed = []
    for case in cases:
        if time.monotonic() > deadline:
            row(case.name, "not measured, for time")
            continue
        try:
            timings = measured[case.name] = measure(case, repeats)
        except Exception as error:  # a peer's library may raise anything
            row(case.name, f"failed: {error!r}")
            failed.append(case.name)
            continue
        seconds = [timing.seconds for timing in timings.values()]
        share = case.flops() / np.median(seconds[0]) / peak / case.cores
        row(
            case.name,
            *map(spread, seconds),
            ratio(seconds, case.target) if case.peers else "",
            "" if case.task else f"{share:.0%}",
        )

    table("Imports s / compilation s / peak MB", *sides)
    for name, timings in measured.items():
        costs = (
            f"{t.startup:.1f} / {t.compilation:.1f} / {t.megabytes:.0f}" for t in timings.values()
        )
        row(name, *costs)
    if failed:
        raise SystemExit(f"These rows failed: {'; '.join(failed)}.")
