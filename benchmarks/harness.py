"""Each side runs in a process of its own, on the same cores, and the sides take turns."""

import functools
import importlib
import multiprocessing
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.cases import Case

CHECKED_STEPS = 20
_sweeps: list[Callable[[], np.ndarray]] = []


@dataclass
class Timing:
    startup: float  # a new process that only imports the side
    compilation: float  # the first sweep, less a later one
    seconds: list[float] = field(default_factory=list)
    megabytes: float = 0


def process(cores: list[int], device: str = "cpu") -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _pin, (cores, device))


def first_cores(count: int) -> list[int]:
    return sorted(os.sched_getaffinity(0))[:count]


def _pin(cores: list[int], device: str) -> None:
    os.sched_setaffinity(0, cores)
    os.environ |= {"OMP_NUM_THREADS": str(len(cores)), "XLA_PYTHON_CLIENT_PREALLOCATE": "false"}
    os.environ["JAX_PLATFORMS"] = "cuda" if device == "gpu" else "cpu"


def time_command(command: list[Any], folder: str = ".", **environment: str) -> float:
    """A whole process, on two cores."""
    started = time.perf_counter()
    subprocess.run(
        command,
        cwd=folder,
        env=os.environ | environment,
        check=True,
        capture_output=True,
        preexec_fn=lambda: os.sched_setaffinity(0, first_cores(2)),
    )
    return time.perf_counter() - started


def time_import(module: str) -> float:
    return time_command([sys.executable, "-c", f"import {module}"])


@functools.cache
def _startup(side: str) -> float:
    return time_import(f"benchmarks.{side}_side")


def start(side: str, case: Case) -> tuple[float, np.ndarray]:
    """The seconds for building and a first sweep, and that sweep's losses."""
    module = importlib.import_module(f"benchmarks.{side}_side")
    started = time.perf_counter()
    _sweeps.extend(module.prepare(case, model) for model in case.models)
    losses = np.array([sweep() for sweep in _sweeps])
    return time.perf_counter() - started, losses


def time_sweeps(sweeps: int) -> float:
    started = time.perf_counter()
    for _ in range(sweeps):
        for sweep in _sweeps:
            sweep()
    return time.perf_counter() - started


def _megabytes(side: str, device: str) -> float:
    if device == "gpu":
        return importlib.import_module(f"benchmarks.{side}_side").gpu_bytes() / 1e6
    status = Path("/proc/self/status").read_text()  # `getrusage` would count the parent's peak
    return int(re.findall(r"VmHWM:\s*(\d+) kB", status)[0]) * 1024 / 1e6


def measure(case: Case, repeats: int) -> dict[str, Timing]:
    cores = first_cores(case.cores if case.device == "cpu" else 16)
    with ExitStack() as stack:
        sides = {
            side: stack.enter_context(process(cores, case.device)) for side in ("hcp", *case.peers)
        }
        timings, losses = {}, {}
        for side, worker in sides.items():
            first, loss = worker.submit(start, side, case).result()
            startup = _startup(side)
            timings[side], losses[side] = Timing(startup, first), loss[..., :CHECKED_STEPS]
            within = 1e-2 if case.settings.precision == "bfloat16" else 1e-3
            np.testing.assert_allclose(losses[side], losses["hcp"], within, err_msg=side)
        for _ in range(repeats):
            for side, worker in sides.items():
                time.sleep(0.2)  # lets the last side's spinning threads go to sleep
                timings[side].seconds.append(worker.submit(time_sweeps, case.sweeps).result())
        for side, timing in timings.items():
            a_sweep = float(np.median(timing.seconds)) / case.sweeps
            timing.compilation = max(0, timing.compilation - a_sweep)
            timing.megabytes = sides[side].submit(_megabytes, side, case.device).result()
    return timings
