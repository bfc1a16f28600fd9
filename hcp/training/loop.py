"""The one training loop. A `Course` supplies what is particular to a kind of training."""

import logging
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Generic, TypeVar

import numpy as np

from hcp.backends.base import Backend
from hcp.engine.sweep import Sweep
from hcp.engine.weights import Weights
from hcp.errors import DivergedError, Interrupted
from hcp.training.build import Setup, build
from hcp.training.gpu_check import check_before_training
from hcp.training.progress import Progress

log = logging.getLogger(__name__)
KEEP_INTERVAL = 0.1  # seconds of work that Ctrl-C may lose, unless one round takes longer
T = TypeVar("T")


class Course(ABC, Generic[T]):
    """A kind of training: what to do before each sweep, when to stop, and what comes of it.

    It goes in rounds, each of which is one sweep or an epoch of them.
    """

    setup: Setup
    sweep: Sweep  # from `start` on
    label: str
    unit = "sweep"  # what a round is called
    sweeps_a_round = 1
    done = 0  # rounds
    total: int | None = None  # rounds; without a total, only `review` ends the training

    def start(self, sweep: Sweep) -> None:
        """Take the sweep that was built from `setup`, before the first round."""
        self.sweep = sweep

    def prepare(self, number: int) -> None:
        """Get ready for the sweep of this number, from 0."""

    @abstractmethod
    def review(self, loss: np.ndarray) -> bool:
        """Take a round's mean loss, as [run, history]. Returns whether the training is over."""

    @abstractmethod
    def status(self) -> str:
        """A few words on the last round, for the progress bar."""

    @abstractmethod
    def result(self) -> T:
        """What has been learned so far."""

    def weights(self) -> list[Weights]:
        """Each run's weights as they are now, which must be finite."""
        by_run = self.sweep.network.weights()
        self.require_finite(*(array for weights in by_run for array in weights.values()))
        return by_run

    def require_finite(self, *arrays: np.ndarray) -> None:
        if not all(np.isfinite(array).all() for array in arrays):
            raise DivergedError(
                f"Training ({self.label}) diverged in {self.unit} {self.done}: its loss or weights "
                "are not finite. Lower `learning_rate`, or set `clip`."
            )


def train(
    course: Course[T],
    backend: Backend,
    watch: Callable[[T], Any] | None = None,
    interval: float = KEEP_INTERVAL,
) -> T:
    """Train to the course's end, and return its result.

    `watch` gets the result so far every `interval` seconds, and ends the training with True.
    """
    sweep = build(backend, course.setup)
    if backend.kind == "gpu":
        check_before_training(backend, course.setup)
    resumed = f", continuing after {course.unit} {course.done}" if course.done else ""
    log.info("%s: training on %s%s", course.label, backend.description, resumed)
    course.start(sweep)

    kept: Any = None
    kept_at = time.monotonic()
    finished = course.done == course.total
    progress = Progress(course.label, course.unit, course.done, course.total, course.status)
    try:
        while not finished:
            started = time.monotonic()
            finished = _one_round(course)
            now = time.monotonic()
            next_round_ends = now + (now - started)
            due = next_round_ends - kept_at >= interval
            if due or kept is None:
                kept = course.result()
                kept_at = now
            if due and watch is not None and watch(kept):
                finished = True
            progress.show(course.done, finished)
    except KeyboardInterrupt:
        raise Interrupted(kept) from None  # the weights of half a sweep could not be resumed
    finally:
        progress.close()
    return course.result()


def _one_round(course: Course[T]) -> bool:
    """Train for a round. Returns whether it was the last."""
    first = course.done * course.sweeps_a_round
    losses = []
    for number in range(first, first + course.sweeps_a_round):
        course.prepare(number)
        losses.append(course.sweep(number))
    loss = losses[0] if len(losses) == 1 else _mean_by_history(losses)
    course.done += 1
    course.require_finite(loss)
    return course.review(loss) or course.done == course.total


def _mean_by_history(losses: list[np.ndarray]) -> np.ndarray:
    """At each history, the mean loss of the sweeps that reached it: [run, history]."""
    histories = np.concatenate([np.arange(loss.shape[1]) for loss in losses])
    summed = [np.bincount(histories, of_run) for of_run in np.hstack(losses)]
    return np.array(summed) / np.bincount(histories)
