"""Our side of a case."""

from collections.abc import Callable
from contextlib import ExitStack

import numpy as np

from benchmarks.cases import Case
from hcp.backends.base import Backend
from hcp.data.symbols import decode
from hcp.engine.schedules import TextSchedule
from hcp.engine.sweep import Sweep
from hcp.tasks.fitting import initial_weights, setup_of
from hcp.tasks.sequences import Data, Sequences
from hcp.training.build import Setup, build, open_backend
from hcp.training.run import Run
from hcp.training.text import TextCourse

_until_the_end = ExitStack()  # of this side's process


def batches(
    case: Case, model: str, backend: Backend
) -> tuple[Sweep, Sequences, dict[str, np.ndarray]]:
    """One batch of random sequences in the shape of the case's task."""
    settings, random = case.settings, np.random.default_rng(0)
    lengths, codec = np.full(settings.batch, case.timed_steps), {}
    inputs: np.ndarray
    if case.task == "words":
        inputs = random.integers(settings.vocabulary, size=(lengths.sum(), settings.window))
        codec = {"words": list(map(str, range(settings.vocabulary)))}
    else:
        inputs = random.standard_normal((lengths.sum(), settings.window), np.float32)
    if case.task == "reals":
        targets: np.ndarray = random.standard_normal((lengths.sum(), case.symbols), np.float32)
    else:
        targets = random.integers(case.symbols, size=lengths.sum())
    train = Sequences(inputs, targets, lengths)
    weights = initial_weights(Data(train, train, train, case.symbols, codec), settings, 0)
    return build(backend, setup_of(train, weights, model, settings, 0)), train, weights


def prepare(case: Case, model: str) -> Callable[[], np.ndarray]:
    backend = _until_the_end.enter_context(open_backend(case.device))
    if case.task:
        batched = batches(case, model, backend)[0]
        return lambda: batched(0).reshape(1, -1, batched.size.depth).mean(axis=2)
    if case.steps is None and (case.length, case.symbols) == (500, 42):
        # What `hcp.train` and the workflow's jobs do for each sweep.
        text = decode(case.text(), "".join(map(chr, range(case.symbols))))
        runs = [Run.untrained(text, model, case.settings, seed) for seed in range(case.seeds)]
        course = TextCourse(runs, text, case.recall)
        course.start(build(backend, course.setup))
        course.done = 1

        def advance() -> np.ndarray:
            course.require_finite(loss := course.sweep(0))
            course.review(loss)
            return loss

        return advance

    schedule = TextSchedule(case.text(), model, case.settings)
    sweep = build(backend, Setup(case.settings, schedule, case.weights()))
    return lambda: sweep(0, case.timed_steps)


def gpu_bytes() -> int:
    import cupy

    return cupy.get_default_memory_pool().total_bytes()
