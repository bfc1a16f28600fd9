"""The paper's training: a number of sweeps over one text, or over separate sequences."""

import dataclasses
import logging
import time
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from hcp.backends.base import Backend
from hcp.backends.cpu import processor
from hcp.data.symbols import Text, encode
from hcp.engine.inference import Recall
from hcp.engine.ngram import TextNgram
from hcp.engine.schedules import BatchSchedule, Schedule, make_tape, schedule_for
from hcp.engine.sweep import Sweep
from hcp.training.build import Setup
from hcp.training.loop import KEEP_INTERVAL, Course, train
from hcp.training.progress import duration
from hcp.training.run import Run

log = logging.getLogger(__name__)
LONG_SECONDS = 60  # training that may take longer says how long it expects to take
R = TypeVar("R", bound=Run)


class TextCourse(Course[list[R]]):
    """Trains a batch of runs that share their model, their settings and their progress so far."""

    def __init__(self, runs: Sequence[R], text: Text, recall: bool) -> None:
        first = runs[0]
        self.origins = runs  # as they were before this training
        self.recalls = recall
        self.label = f"{first.model}, seed {', '.join(str(run.seed) for run in runs)}"
        self.done = len(first.loss)
        self.total = first.settings.iterations
        self.numbers = encode(text, first.vocabulary)
        weights = [run.weights for run in runs]
        self.setup = Setup(first.settings, self._schedule(first), weights, recorded=self.total)

    def _schedule(self, run: Run) -> Schedule:
        """Separate sequences get the paper's M x N clones, and an iteration takes each once."""
        if not run.sequences:
            return schedule_for(self.numbers, run.model, run.settings)
        lengths = np.diff(np.flatnonzero(self.numbers == run.boundary))
        tape = make_tape(self.numbers[:-1], self.numbers[1:])
        batches = BatchSchedule(
            tape, lengths, run.settings.batch, run.model, run.settings, run.seed
        )
        self.unit = "epoch"
        self.sweeps_a_round = batches.sweeps_an_epoch
        return batches

    def start(self, sweep: Sweep) -> None:
        super().start(sweep)
        size = sweep.size
        runs = self.origins
        self.losses = np.zeros((len(runs), size.iterations, size.steps), np.float32)
        recalls = size.iterations if self.recalls else 0
        self.predictions = np.zeros((len(runs), recalls, *runs[0].predictions.shape[1:]), np.int16)
        if self.done:
            self._resume()
        at_most = self.sweeps_a_round * size.seconds(sweep.backend.kind, len(runs))
        may_be_long = at_most > LONG_SECONDS
        if may_be_long and size.steps >= 2 * size.depth:
            left = self._seconds_a_sweep() * self.sweeps_a_round * (size.iterations - self.done)
            log.info("%s: estimated time %s", self.label, duration(left))
        if self.recalls:
            prompt = self.numbers[: len(runs[0].prompt)]
            self.recall = Recall(sweep.network, prompt, len(self.numbers))

    def _resume(self) -> None:
        """Take over the runs' records, and any state of their optimiser and clones."""
        runs = self.origins
        self.losses[:, : self.done] = [run.loss for run in runs]
        self.predictions[:, : len(runs[0].predictions)] = [run.predictions for run in runs]
        if runs[0].memory:
            self.sweep.restore([run.memory for run in runs])

    def _seconds_a_sweep(self) -> float:
        """Time a few updates, and undo them."""
        sweep, size = self.sweep, self.sweep.size
        changing = [*sweep.network.layers, *sweep.lasting]
        before = list(map(sweep.backend.read, changing))
        sweep(self.done, limit=size.depth)  # the first update is slower
        steps = min(4, size.steps // size.depth) * size.depth
        started = time.perf_counter()
        sweep(self.done, limit=steps)
        seconds = time.perf_counter() - started
        for array, values in zip(changing, before, strict=True):
            sweep.backend.write(array, values)
        return seconds * size.steps / steps

    def review(self, loss: np.ndarray) -> bool:
        self.losses[:, self.done - 1, : loss.shape[1]] = loss  # a sweep may end early
        if self.recalls:
            self.predictions[:, self.done - 1] = self.recall()
        return False

    def status(self) -> str:
        summed = self.losses[:, self.done - 1].sum(axis=1, dtype=float)
        return f"summed loss {np.median(summed):.4g}"

    def result(self) -> list[R]:
        backend = self.sweep.backend
        lasting = list(map(backend.read, self.sweep.lasting))
        return [
            dataclasses.replace(
                run,
                device=backend.description,
                weights=weights,
                loss=self.losses[n, : self.done],
                predictions=self.predictions[n, : self.done],
                memory=tuple(array[n] for array in lasting),
            )
            for n, (run, weights) in enumerate(zip(self.origins, self.weights(), strict=True))
        ]


def train_runs(
    runs: Sequence[R],
    text: Text,
    backend: Backend,
    recall: bool,
    watch: Callable[[list[R]], Any] | None = None,
    interval: float = KEEP_INTERVAL,
) -> list[R]:
    """Train each run until it has had its `iterations`. `loop.train` describes `watch`."""
    if runs[0].model == "ngram":
        return [_counted(run, text, recall) for run in runs]
    return train(TextCourse(runs, text, recall), backend, watch, interval)


def _counted(run: R, text: Text, recall: bool) -> R:
    """The run of an n-gram, which is the same after every sweep and for every seed."""
    numbers = encode(text, run.vocabulary)
    iterations = run.settings.iterations
    loss = TextNgram(numbers, len(run.vocabulary), run.settings.order).loss().astype(np.float32)
    run = dataclasses.replace(
        run, device=processor(), weights={"text": numbers}, loss=np.tile(loss, (iterations, 1))
    )
    if not recall:
        return run
    predicted = run.predict(numbers[: len(run.prompt)], len(text)).astype(np.int16)
    return dataclasses.replace(run, predictions=np.tile(predicted, (iterations, 1, 1)))
