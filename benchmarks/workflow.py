"""Whole commands: the workflow against peers that get both cores, and the rest of the path."""

import sys
import tempfile
import time
from concurrent.futures import wait
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.cases import BOTH, Case
from benchmarks.harness import first_cores, process, start, time_command, time_import, time_sweeps
from benchmarks.markdown import ratio, row, spread, table
from hcp.api import train
from hcp.storage.files import ROOT

SMOKE = ("run", "--cores=2", f"--configfile={ROOT / 'config' / 'smoke.yaml'}")


def hcp(folder: str, *arguments: str) -> float:
    return time_command([Path(sys.executable).with_name("hcp"), *arguments], folder)


def _peer(side: str, sweeps: int, precision: str) -> float:
    """A process a core, each with five seeds' worth of sweeps, and no files to write."""
    started = time.perf_counter()
    workers = [process([core]) for core in first_cores(2)]
    case = Case("", models=BOTH, options={"precision": precision})
    jobs = [worker.submit(start, side, case) for worker in workers]
    jobs += [worker.submit(time_sweeps, 5 * sweeps - 1) for worker in workers]  # type: ignore[arg-type]
    for job in wait(jobs).done:
        job.result()
    seconds = time.perf_counter() - started
    for worker in workers:
        worker.shutdown()
    return seconds


def training(sweeps: int) -> None:
    """One run of each. JAX is no faster in bfloat16, and PyTorch is far slower in float32."""
    verdicts = {}

    def ours(precision: str) -> float:
        settings = "device=cpu", f"iterations={sweeps}", f"precision={precision}", "name=timed"
        with tempfile.TemporaryDirectory() as folder:
            seconds = hcp(folder, "run", "train", "--cores=2", "--config", *settings)
            hcp(folder, "run", "statistics", "--cores=2", "--config", *settings)
            claims = pd.read_parquet(Path(folder, "results/timed/claims.parquet"))
        verdicts[precision] = claims.verdict.set_axis(claims.claim + ", " + claims.model)
        return seconds

    exact, jax = ours("float32"), _peer("jax", sweeps, "float32")
    rounded, torch = ours("bfloat16"), _peer("torch", sweeps, "bfloat16")
    table(f"`snakemake train`, {sweeps} sweeps", "hcp", "JAX", "PyTorch", "Ratio to each")
    row("float32", f"{exact:.0f}", f"{jax:.0f}", "", ratio([[exact], [jax]], 1.2))
    seconds = rounded, jax, torch
    row("bfloat16", *(f"{s:.0f}" for s in seconds), ratio([[s] for s in seconds], (2, 1)))
    table("Claim", *verdicts)
    for claim, own in pd.DataFrame(verdicts).iterrows():
        row(claim, *own)


def methods() -> None:
    variants: dict[str, dict[str, Any]] = {
        "50 clones": {"clones": 50},
        "50 clones that restart": {"clones": 50, "ends": "restart"},
        "50 clones, Adam": {"clones": 50, "optimiser": "adam", "learning_rate": 1e-3},
        "50 clones, Jordan": {"clones": 50, "feedback": "output"},
        "50 clones, depth 25": {"clones": 50, "depth": 25, "clip": 1},
        "One stream": {"model": "regular", "monitors": False},
        "One stream, full depth": {
            "model": "regular",
            "monitors": False,
            "depth": "full",
            "clip": 1,
        },
        "n-gram of order 16": {"model": "ngram"},
    }
    table("Seconds for `hcp.train` with three sweeps", "500 characters", "10,000 characters")
    symbols = np.random.default_rng(0).integers(48, 90, 10_000)
    train("ace act", device="cpu")
    for name, settings in variants.items():
        cells = []
        for text in ("".join(map(chr, symbols[:length])) for length in (500, 10_000)):
            started = time.perf_counter()
            train(text, iterations=3, threads=1, device="cpu", **settings)
            cells.append(f"{time.perf_counter() - started:.3f}")
        row(name, *cells)


def commands(repeats: int) -> None:
    timed = {
        "`hcp --help`": ("--help",),
        "The smoke run": (*SMOKE, "--forceall"),
        "A run with nothing to do": SMOKE,
        "`hcp train moby-dick --iterations 10`": ("train", "moby-dick", "--iterations=10", "-o=m"),
        "`hcp memorise moby-dick --length 500`": ("memorise", "moby-dick", "--length=500", "-o=m"),
        "`hcp recall`": ("recall", "m"),
    }
    table("Command", "Seconds")
    with tempfile.TemporaryDirectory() as folder:
        for name, arguments in timed.items():
            row(name, spread([hcp(folder, *arguments) for _ in range(repeats)]))
    for name, module in {"NumPy": "numpy", "Snakemake": "snakemake.api"}.items():
        row(f"Only importing {name}", spread([time_import(module) for _ in range(repeats)]))
