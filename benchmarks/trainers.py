"""What hcp adds to the time of the example trainers, on the paper's text."""

import itertools
import runpy
import time
from typing import Any

import torch

from benchmarks.markdown import row, spread, table
from hcp.backends.cpu import CpuBackend
from hcp.data.corpus import extract
from hcp.data.symbols import encode, vocabulary_of
from hcp.settings import Settings
from hcp.storage.files import ROOT
from hcp.studies.compare import PASSES
from hcp.studies.condition import Condition
from hcp.studies.kinds.methods import Measure
from hcp.studies.trials import Tuning

# A run that does not memorise the text costs more, since its recall must be made.
CASES = [("gru.py", 0.01), ("gru.py", 0.0001), ("window.py", 3), ("window.py", 0.03)]


def report(repeats: int) -> None:
    torch.set_num_threads(1)
    print(f"One seed of {PASSES} passes. CPU seconds, median (range) of {repeats}.")
    table("Trainer", "Rate", "Memorised", "Alone", "Measured by hcp", "Added")
    for name, rate in CASES:
        path = ROOT / "examples" / name
        train = runpy.run_path(str(path))["train"]
        options = {"passes": PASSES}
        condition = Condition(name, Settings(), options, [], [], trainer=f"{path}:train")
        trials = Measure(condition, "regular", None, CpuBackend())
        _alone(train, rate, 2)  # which warms the libraries up
        alone, measured = [], []
        for _ in range(repeats):
            alone.append(_alone(train, rate, PASSES))
            started = time.process_time()
            (found,) = trials.rows_of(Tuning({"learning_rate": rate}), seed=0)
            measured.append(time.process_time() - started)
        memorised = "yes" if found["final_distance"] == 0 else "no"
        added = f"{min(measured) / min(alone) - 1:.0%}"
        row(name, str(rate), memorised, spread(alone), spread(measured), added)


def _alone(train: Any, rate: float, passes: int) -> float:
    """The seconds of its training, in which `predict` is never called."""
    text = extract(Settings()).text
    vocabulary = vocabulary_of(text)
    numbers = encode(text, vocabulary).astype(int)
    started = time.process_time()
    for _ in itertools.islice(train(numbers, len(vocabulary), 0, rate), passes):
        pass
    return time.process_time() - started
