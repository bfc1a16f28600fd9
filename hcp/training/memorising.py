"""Trains parallel clones until their recall of a text is perfect."""

import contextlib
import dataclasses
import logging
import math
import time

import numpy as np

from hcp.backends.base import Backend
from hcp.backends.operations import PHASE
from hcp.data.symbols import Text, encode, vocabulary_of
from hcp.engine.inference import Follower, Recall
from hcp.engine.sweep import Sweep
from hcp.engine.whitening import WhitenedAdam
from hcp.errors import DivergedError, NotMemorisedError
from hcp.training.build import Setup
from hcp.training.loop import Course, train
from hcp.training.recipe import Recipe
from hcp.training.run import Run

log = logging.getLogger(__name__)
PATIENCE = 600  # passes over the text, before starting again with a larger network
HOPEFUL_LOSS = 0.3  # above it, recall is not worth trying
ROWS_A_RECALLED_STEP = 8  # training between two tries, for each step that the first one took
ROUNDED_PASSES = 60  # then float32 takes over, in case rounding is what keeps recall from perfect
RENEWAL_SPACING = 1.3  # the whitening is renewed when the passes have grown by this factor
BEST_INTERVAL = 0.25  # seconds between copies of the best model so far


class Tries:
    """When recall is worth trying. The benchmark's peers follow the same rule."""

    def __init__(self, length: int) -> None:
        self.length = length
        self.earliest = 0.0  # the passes before which no try is due

    def due(self, loss: float, passes: float) -> bool:
        return bool(loss <= HOPEFUL_LOSS and passes >= self.earliest)

    def failed(self, right: int, passes: float) -> None:
        """Put off the next try, by as much training as this one's `right` characters repay."""
        self.earliest = passes + ROWS_A_RECALLED_STEP * right / self.length


class Attempt(Course[Run]):
    """One network on its way to perfect recall. `best` may come from an earlier attempt."""

    def __init__(
        self, text: Text, recipe: Recipe, seed: int, deadline: float, best: Run | None = None
    ) -> None:
        self.text = text
        self.recipe = recipe
        self.deadline = deadline
        self.best = best
        settings = recipe.settings()
        vocabulary = vocabulary_of(text)
        weights = recipe.weights(len(vocabulary), seed)
        self.origin = Run.untrained(text, "clones", settings, seed, weights)
        self.label = f"{settings.hidden} hidden units"
        self.numbers = encode(text, vocabulary)
        schedule = recipe.schedule(self.numbers)
        self.setup = Setup(
            settings, schedule, [weights], plastic=recipe.plastic, optimiser=WhitenedAdam
        )
        self.boosts = recipe.boosts()
        self.losses: list[np.ndarray] = []
        self.passes = 0.0
        self.perfect = False
        self.tries = Tries(len(text))
        self.renew_after = 0.0  # passes

    def start(self, sweep: Sweep) -> None:
        super().start(sweep)
        prompt = self.numbers[: len(self.origin.prompt)]
        self.recall = Recall(sweep.network, prompt, len(self.text), soft=False)
        assert isinstance(sweep.optimiser, WhitenedAdam)
        if self.recipe.amplification:
            self.renew = sweep.optimiser.renewal(sweep.steps.state, self.recipe.amplification)
        if self.recipe.boost > 1:
            self._catch_up()

    def prepare(self, number: int) -> None:
        rate = self.recipe.rate / (1 + self.passes / self.recipe.halving)
        self.sweep.optimiser.set_rate(
            rate, self.recipe.recurrent * self.boosts, self.recipe.output * self.boosts
        )
        if self.passes > ROUNDED_PASSES:
            self.sweep.rounded = False
        if self.recipe.amplification and self.passes > self.renew_after:
            self.renew(1)
            self.renew_after = RENEWAL_SPACING * self.passes

    def review(self, loss: np.ndarray) -> bool:
        self.losses.append(loss[0])
        self.passes += self.sweep.size.steps * self.sweep.size.clones / len(self.text)
        self.perfect = self.tries.due(loss[0].mean(), self.passes) and self._try_recall()
        return self.perfect or time.monotonic() > self.deadline or self.passes > PATIENCE

    def status(self) -> str:
        return f"{self.passes:.0f} passes, loss {self.losses[-1].mean():.3g}"

    def result(self) -> Run:
        if self.best is None or self.perfect or self.losses[-1].mean() < self.best.loss[-1].mean():
            self.best = self._run()
        return self.best

    def _catch_up(self) -> None:
        """Start each clone with the state that it would have after reading from the text's start.

        A faint ring forgets so slowly that it would otherwise be wrong for many passes.
        """
        phases = self.setup.schedule.itinerary(0)[:, PHASE]
        states = self.sweep.backend.read(self.sweep.last_state)
        follower = Follower(self.origin.weights, self.origin.settings, len(self.text))
        for read, after in follower.read(self.numbers, zero_at=None):
            clones = np.flatnonzero((read.start < phases) & (phases <= read.stop))
            states[0, clones] = after[phases[clones] - 1 - read.start]
        self.sweep.backend.write(self.sweep.last_state, states)

    def _try_recall(self) -> bool:
        """Whether recall is perfect."""
        right = self.recall.agrees_until(self.numbers, len(self.origin.prompt))
        self.tries.failed(right, self.passes)
        # A saved model is recalled on the CPU, whose rounding must not change the text.
        on_cpu = self.sweep.backend.kind == "cpu"
        return right == len(self.text) and (on_cpu or self._run().recall() == self.text)

    def _run(self) -> Run:
        return dataclasses.replace(
            self.origin,
            settings=self.origin.settings.replace(iterations=self.done),
            device=self.sweep.backend.description,
            weights=self.weights()[0],
            loss=np.array(self.losses),
            memorised=True,
        )


def memorise_text(
    text: Text, seed: int, backend: Backend, time_limit: float, recipe: Recipe | None = None
) -> Run:
    """Train ever larger networks until one recalls the text, or the time is up."""
    deadline = time.monotonic() + time_limit
    best = None
    recipe = recipe or Recipe.of(encode(text, vocabulary_of(text)))
    if not (recipe.kernels and backend.gains_from_rounding()):
        recipe = dataclasses.replace(recipe, rounded=False)
    while True:
        attempt = Attempt(text, recipe, seed, deadline, best)
        with contextlib.suppress(DivergedError):
            train(attempt, backend, interval=BEST_INTERVAL)
        best = attempt.best
        if best and attempt.perfect:
            return best
        if time.monotonic() > deadline:
            loss = best.loss[-1].mean() if best else math.inf
            raise NotMemorisedError(
                f"The text was not memorised within {time_limit:g} s. The best model's loss is "
                f"{loss:.3g} nats. Raise the time limit, or use a shorter text.",
                best,
            )
        log.info("Starting again with a larger network.")
        recipe = recipe.enlarged()
