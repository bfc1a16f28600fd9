"""Trains parallel clones until their recall of a text is perfect."""

import contextlib
import dataclasses
import logging
import math
import time

import numpy as np

from hcp.backends.base import Backend
from hcp.backends.columns import PHASE
from hcp.data.symbols import Text, encode, vocabulary_of
from hcp.engine.inference import Recall
from hcp.engine.schedules import EndlessSchedule
from hcp.engine.size import Size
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
KEEP_INTERVAL = 0.25


class Tries:
    """When recall is worth trying. The benchmark's peers follow the same rule."""

    def __init__(self, length: int) -> None:
        self.length, self.earliest = length, 0.0

    def due(self, loss: float, passes: float) -> bool:
        return bool(loss <= HOPEFUL_LOSS and passes >= self.earliest)

    def failed(self, right: int, passes: float) -> None:
        self.earliest = passes + ROWS_A_RECALLED_STEP * right / self.length


class Renewals:
    """When the whitening is fitted again. The benchmark's copy of the recipe follows it too."""

    def __init__(self) -> None:
        self.after = 0.0

    def take(self, passes: float) -> bool:
        """Whether one is due. If so, it counts as done."""
        if due := passes > self.after:
            self.after = RENEWAL_SPACING * passes
        return due


def schedule_for(numbers: np.ndarray, recipe: Recipe) -> EndlessSchedule:
    """A sweep is one pass over the text, but from 16 to 256 steps."""
    whole = Size.of_text(recipe.settings(), "clones", len(numbers), symbols=1)
    wanted = min(max(whole.steps / whole.clones, 16), 256)
    steps = min(whole.depth * math.ceil(wanted / whole.depth), whole.steps)
    return EndlessSchedule(numbers, whole.clones, steps)


class Attempt(Course[Run | None]):
    """One network on its way to perfect recall. `best` may come from an earlier attempt."""

    def __init__(
        self, text: Text, recipe: Recipe, seed: int, deadline: float, best: Run | None = None
    ) -> None:
        self.text, self.recipe, self.deadline, self.best = text, recipe, deadline, best
        settings, vocabulary = recipe.settings(), vocabulary_of(text)
        weights = recipe.weights(len(vocabulary), seed)
        self.origin = Run.untrained(text, "clones", settings, seed, weights)
        self.label, self.numbers = f"{settings.hidden} hidden units", encode(text, vocabulary)
        schedule = schedule_for(self.numbers, recipe)
        self.setup = Setup(
            settings, schedule, [weights], plastic=recipe.plastic, optimiser=WhitenedAdam
        )
        self.boosts = recipe.boosts()
        self.losses: list[np.ndarray] = []
        self.passes, self.kept, self.perfect = 0.0, time.monotonic(), False
        self.tries, self.renewals = Tries(len(text)), Renewals()

    def start(self, sweep: Sweep) -> None:
        super().start(sweep)
        prompt = self.numbers[: len(self.origin.prompt)]
        self.recall = Recall(sweep.network, prompt, len(self.text), soft=False)
        assert isinstance(sweep.optimiser, WhitenedAdam)
        if self.recipe.reach:
            self.renew = sweep.optimiser.renewal(sweep.steps.state, self.recipe.reach)
        if self.recipe.boost > 1:
            self._catch_up()

    def prepare(self, number: int) -> None:
        rate = self.recipe.rate / (1 + self.passes / self.recipe.halving)
        shares = self.recipe.recurrent * self.boosts, self.recipe.output * self.boosts
        self.sweep.optimiser.set_rate(rate, *shares)
        if self.passes > ROUNDED_PASSES:
            self.sweep.rounded = False
        if self.recipe.reach and self.renewals.take(self.passes):
            self.renew(1)

    def review(self, loss: np.ndarray) -> bool:
        self.losses.append(loss[0])
        self.passes += self.sweep.size.steps * self.sweep.size.clones / len(self.text)
        mean = loss[0].mean()
        self.perfect = self.tries.due(mean, self.passes) and self._try()
        now = time.monotonic()
        finished = self.perfect or now > self.deadline or self.passes > PATIENCE
        due = finished or not self.best or now - self.kept > KEEP_INTERVAL
        if due and (self.perfect or not self.best or mean < self.best.loss[-1].mean()):
            self.best, self.kept = self._run(), now
        return finished

    def status(self) -> str:
        return f"{self.passes:.0f} passes, loss {self.losses[-1].mean():.3g}"

    def result(self) -> Run | None:
        return self.best

    def _catch_up(self) -> None:
        """Start each clone with the state that it would have after reading from the text's start.

        A faint ring forgets so slowly that it would otherwise be wrong for many passes.
        """
        network, schedule = self.sweep.network, self.setup.schedule
        phases = schedule.itinerary(0)[:, PHASE]
        wanted, reading = set(phases.tolist()), Recall(network, self.numbers, len(self.text), False)
        before = {n: state for n, state in enumerate(reading.states(), 1) if n in wanted}
        states = self.sweep.backend.read(self.sweep.last_state)
        states[0, phases > 0] = [before[phase] for phase in phases[phases > 0]]
        self.sweep.backend.write(self.sweep.last_state, states)

    def _try(self) -> bool:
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
    deadline, best = time.monotonic() + time_limit, None
    recipe = recipe or Recipe.of(encode(text, vocabulary_of(text)))
    if not (recipe.kernels and backend.gains_from_rounding()):
        recipe = dataclasses.replace(recipe, rounded=False)
    while True:
        attempt = Attempt(text, recipe, seed, deadline, best)
        with contextlib.suppress(DivergedError):
            train(attempt, backend, interval=0)
        best, recipe = attempt.best, recipe.enlarged()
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
