"""What hcp adds to the time of the example trainers, on the paper's text."""

import time
from collections.abc import Iterator
from typing import Any

import torch

from benchmarks.markdown import row, spread, table
from hcp.backends.cpu import CpuBackend
from hcp.settings import Settings
from hcp.storage.files import ROOT
from hcp.studies.compare import PASSES
from hcp.studies.condition import Condition
from hcp.studies.kinds.methods import Measure
from hcp.studies.trials import Tuning

# A run that does not memorise the text costs more, since its recall must be made.
CASES = [("gru.py", 0.01), ("gru.py", 0.0001), ("window.py", 3), ("window.py", 0.03)]


class Timed:
    """A trainer that adds up the seconds of its own training. Its `predict` counts as hcp's."""

    def __init__(self, train: Any) -> None:
        self.train = train
        self.seconds = 0.0

    def __call__(self, *arguments: Any, **settings: Any) -> Iterator[Any]:
        yields = self.train(*arguments, **settings)
        while True:
            started = time.perf_counter()
            yielded = next(yields)
            self.seconds += time.perf_counter() - started
            yield yielded


def report(repeats: int) -> None:
    torch.set_num_threads(1)
    print(f"{PASSES} passes. Median (range) of {repeats} seeds.")
    table("Trainer", "Rate", "Seeds that memorise", "Its own seconds", "Added by hcp, %")
    for name, rate in CASES:
        source = f"{ROOT / 'examples' / name}:train"
        condition = Condition(name, Settings(), {"passes": PASSES}, [], [], trainer=source)
        trials = Measure(condition, "regular", None, CpuBackend())
        assert trials.trainer
        timed = trials.trainer.function = Timed(trials.trainer.function)
        own, added, memorised = [], [], 0
        for seed in range(repeats):
            timed.seconds = 0
            started = time.perf_counter()
            (found,) = trials.rows_of(Tuning({"learning_rate": rate}), seed)
            added.append(100 * ((time.perf_counter() - started) / timed.seconds - 1))
            own.append(timed.seconds)
            memorised += found["final_distance"] == 0
        row(name, str(rate), str(memorised), spread(own), spread(added))
