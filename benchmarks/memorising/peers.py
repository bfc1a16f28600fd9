"""Every side on texts that none was tuned on: within a warm process, and as a whole process."""

import functools
import string
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from benchmarks import workflow
from benchmarks.harness import first_cores, process, time_command
from benchmarks.markdown import ratio, row, spread, table
from benchmarks.memorising.race import SIDES, Outcome, race
from benchmarks.memorising.texts import LENGTHS, moby_dick, unseen
from hcp.report.figures import files, style

SEEDS, TARGET = range(3), 10
LIMIT = 900  # seconds, after which a run is stopped
ENOUGH = 180  # seconds. A side that has had this long on a text gets no further seeds.
TRIAL = 30  # seconds for trying a number of cores


@functools.cache
def _worker(side: str, cores: int, device: str) -> ProcessPoolExecutor:
    worker = process(first_cores(cores), device)
    worker.submit(race, side, string.ascii_letters, 0, 1, device=device).result()  # the imports
    return worker


def _race(side: str, text: str, device: str, cores: int, seed: int, limit: float) -> Outcome:
    job = _worker(side, cores, device).submit(race, side, text, seed, limit, device=device)
    return job.result()


def _seconds(side: str, text: str, device: str, cores: int) -> list[float]:
    seconds: list[float] = []
    for seed in SEEDS:
        if sum(seconds) < ENOUGH:
            seconds.append(_race(side, text, device, cores, seed, LIMIT).seconds)
    return seconds


def _cell(seconds: list[float]) -> str:
    if not np.isfinite(seconds).all():
        return f"seed {len(seconds) - 1} not in {LIMIT}"
    if len(seconds) == 1:
        return f"{seconds[0]:.3g} (one seed)"
    return spread(seconds) + f", {len(seconds)} seeds" * (len(seconds) < len(SEEDS))


def _ratio(ours: list[float], *peers: list[float]) -> str:
    """A peer that was stopped is credited with its quickest seed, or else with the limit."""
    credited = [own if np.isfinite(own).all() else [min(*own, LIMIT)] for own in peers]
    best = min(credited, key=np.median)
    return "at least " * (best not in peers) + ratio([ours, best], TARGET)


def _best_cores(side: str, text: str, device: str) -> int:
    """A small network may be faster on one core than on two. hcp decides that for itself."""
    if side == "hcp" or device == "gpu":
        return 2
    return min((1, 2), key=lambda cores: _race(side, text, device, cores, 9, TRIAL))


def _whole_process(side: str, text: str, cores: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "text")).write_bytes(text.encode())
        if side == "hcp":
            return workflow.hcp(folder, "memorise", "text", "-o=model", "--device=cpu")
        command = [sys.executable, "-m", f"{__package__}.race", side, path]
        return time_command(command, JAX_PLATFORMS="cpu", OMP_NUM_THREADS=str(cores))


def report(device: str, data_dir: str | None, plot: Path | None) -> None:
    book, cores, medians = moby_dick(data_dir), {}, []
    table("Text, characters", *SIDES.values(), "Ratio to the best LSTM", "To the best of all")
    for length in LENGTHS:
        cores[length] = {side: _best_cores(side, book[-length:], device) for side in SIDES}
        for name, text in unseen().items():
            ours, recipe, *lstms = seconds = [
                _seconds(side, text[:length], device, count)
                for side, count in cores[length].items()
            ]
            ratios = _ratio(ours, *lstms), _ratio(ours, recipe, *lstms)
            row(f"{name}, {length:,}", *map(_cell, seconds), *ratios)
            medians.append([min(float(np.median(own)), LIMIT) for own in seconds])
    if plot:
        _plot(np.reshape(medians, (len(LENGTHS), -1, len(SIDES))), plot)
    if device == "cpu":
        table("Whole process, one run", *SIDES.values(), "Ratio to the best")
        chapter = book[: LENGTHS[-1]].replace("\r", "")  # as `hcp memorise` reads a file
        for length in LENGTHS:
            whole = [_whole_process(s, chapter[:length], n) for s, n in cores[length].items()]
            cells = (f"{seconds:.3g}" for seconds in whole)
            row(f"Moby Dick, {len(chapter[:length]):,}", *cells, f"{min(whole[1:]) / whole[0]:.1f}")


@style.styled()
def _plot(medians: np.ndarray, path: Path) -> None:
    """From [length, text, side]. A dot is a text, and the line joins their geometric means."""
    figure, (axes,) = style.panels(1)
    for seconds, label, colour in zip(
        np.moveaxis(medians, 2, 0), SIDES.values(), style.PALETTE, strict=False
    ):
        axes.plot(LENGTHS, np.exp(np.log(seconds).mean(axis=1)), color=colour, label=label)
        axes.plot(LENGTHS, seconds, ".", color=colour)
    axes.set(xscale="log", yscale="log", xlabel="Characters", ylabel="Seconds to perfect recall")
    axes.set_xticks(LENGTHS, [f"{n:,}" for n in LENGTHS])
    style.plain_log_ticks(axes)
    axes.legend()
    files.save(figure, path, 100)
