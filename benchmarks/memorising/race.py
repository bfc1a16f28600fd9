"""Times one side on one text. `python -m benchmarks.memorising.race SIDE FILE` is a whole process.

Every peer is trained by the one loop here, and its recall is tried by hcp's own rule.
"""

import importlib
import math
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

import hcp
from benchmarks.memorising.choices import Choice, choice_for
from hcp.data.symbols import encode, vocabulary_of
from hcp.training.attempt import Tries
from hcp.training.build import open_backend
from hcp.training.memorising import memorise_text
from hcp.training.recipe import Recipe

SIDES = {
    "hcp": "hcp",
    "recipe_jax": "Our recipe in JAX",
    "lstm_jax": "LSTM in JAX",
    "lstm_torch": "LSTM in PyTorch",
}
PROMPT, PIECE = 10, 128  # recall is checked a piece at a time, up to its first error


class Learner(Protocol):
    passes: float

    def train(self) -> float:
        """About one pass over the text. Returns its mean loss."""

    def predictions(self) -> Iterator[np.ndarray]:
        """For each `PIECE` of the true text in turn. If all are right, recall is perfect."""


class Outcome(NamedTuple):
    seconds: float  # infinite if the limit came first
    loss: float


def race(
    side: str,
    text: str,
    seed: int,
    limit: float,
    choice: Choice | None = None,
    device: str = "cpu",
    clock: Callable[[], float] = time.perf_counter,
    warm: bool = True,
) -> Outcome:
    """With `warm`, importing and compiling for this text's shapes are not counted."""
    if side == "hcp":
        return _ours(text, seed, limit, choice, device, clock)
    numbers, choice = encode(text, vocabulary_of(text)), choice or choice_for(side, len(text))
    kind = importlib.import_module(f"{__package__}.{side}").Learner
    if warm:
        rehearsal = kind(numbers, choice, seed, device)
        rehearsal.train(), rehearsal.train(), next(rehearsal.predictions())
    started, loss = clock(), math.inf
    learner, tries = kind(numbers, choice, seed, device), Tries(len(text))
    while clock() - started < limit:
        loss = learner.train()
        if tries.due(loss, learner.passes):
            if (right := _agrees_until(learner, numbers)) == len(text):
                return Outcome(clock() - started, loss)
            tries.failed(right, learner.passes)
    return Outcome(math.inf, loss)


def _agrees_until(learner: Learner, numbers: np.ndarray) -> int:
    for first, predicted in zip(range(1, len(numbers), PIECE), learner.predictions(), strict=False):
        wanted = numbers[first : first + PIECE]
        wrong = first + np.flatnonzero(predicted[: len(wanted)] != wanted)
        if (wrong >= PROMPT).any():
            return int(wrong[wrong >= PROMPT][0])
    return len(numbers)


def _ours(
    text: str,
    seed: int,
    limit: float,
    choice: Choice | None,
    device: str,
    clock: Callable[[], float],
) -> Outcome:
    started = clock()
    try:
        if choice:
            recipe = Recipe.of(encode(text, vocabulary_of(text)), base=choice)
            with open_backend(device) as backend:
                run = memorise_text(text, seed, backend, limit, recipe)
        else:
            run = hcp.memorise(text, seed, limit, device)
    except hcp.NotMemorisedError as error:
        return Outcome(math.inf, float(error.run.loss[-1].mean()) if error.run else math.inf)
    seconds = clock() - started
    assert run.recall() == text
    return Outcome(seconds, float(run.loss[-1].mean()))


if __name__ == "__main__":
    outcome = race(sys.argv[1], Path(sys.argv[2]).read_bytes().decode(), 0, 600, warm=False)
    sys.exit(not math.isfinite(outcome.seconds))
