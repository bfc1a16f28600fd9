"""The sweep, as in `docs/method.md`. Every recurrent method here is this, with other settings."""

from collections.abc import Sequence

import numpy as np

from hcp.backends import operations as ops
from hcp.backends.base import Program
from hcp.backends.launches import Launch, noted
from hcp.backends.operations import ITINERARY_COLUMNS
from hcp.backends.rounding import in_bfloat16
from hcp.engine.gradient import Gradient
from hcp.engine.inputs import Steps
from hcp.engine.network import Network
from hcp.engine.optimisers import Optimiser
from hcp.engine.schedules import Schedule
from hcp.engine.size import Size
from hcp.errors import HcpError


class Sweep:
    """Trains a batch of networks on a schedule."""

    def update(self, span: range) -> None:
        """One change of the weights, from a span of steps. In the paper, a span is one step."""
        q = self.clock
        state = self.last_state  # the N clones share the weights, and each has its own state
        for step in map(self._every_clone_at, span):
            # 1. At step q, clone n reads S[(n + q) % L] and predicts S[(n + q + 1) % L].
            ops.read(step.reading, self.tape, self.itinerary, q)
            self.network.forward(step, state, self.losses)
            state = step.state

            # 2. The cross entropy, averaged over the N clones, is the loss at history q.
            ops.average(self.history, self.losses, step.reading, q)

        # 3. Take the gradient g of this loss alone. The clones model averages it over all clones.
        #    The regular model takes it from clone 0, and its other clones only measure the loss.
        learners = self._every_clone_over(span)
        if self.size.learners == 1:
            learners = learners.rows(slice(0, None, self.size.clones))
        g = self.gradient.of(learners)

        # 4. v = momentum * v + learning_rate * g, then w = w - v.
        self.optimiser.update(g)

    def __call__(self, number: int, limit: int | None = None) -> np.ndarray:
        """Run the sweep of this number, or `limit` steps of it. The loss is [run, history]."""
        itinerary = self.schedule.itinerary(number)
        steps = min(self.gradient.prepare(itinerary), limit or self.size.steps)
        self.backend.write(self.itinerary, itinerary)
        self.backend.write(self.clock, 0)
        updates, rest = divmod(steps, self.size.depth)
        if updates:
            self._program(self.size.depth)(updates)
        if rest:
            self._program(rest)(1)
        return self.backend.read(self.history)[:, 0, :steps]

    def __init__(
        self, network: Network, schedule: Schedule, size: Size, optimiser: Optimiser, rounded: bool
    ) -> None:
        if size.learners not in (1, size.clones):
            raise ValueError("A schedule's learners are all of its clones, or only the first.")
        self.network = network
        self.schedule = schedule
        self.size = size
        self.optimiser = optimiser
        self.rounded = rounded  # whether the operands of products are rounded to bfloat16
        self.backend = network.backend
        self.gradient = Gradient(network, size)

        zeros, runs = self.backend.zeros, network.runs
        self.tape = self.backend.copy(schedule.tape, runs, np.int32)  # S, beside its targets
        self.itinerary = zeros(runs, size.clones, ITINERARY_COLUMNS, np.int32)
        self.clock = zeros(runs, 1, 1, np.int32)
        self.losses = zeros(runs, size.clones, 1)  # of each clone, at the present step
        self.history = zeros(runs, 1, size.steps)  # their mean, at each step
        self.steps = network.steps(size.depth * size.clones)  # a block of rows a step of a span
        self.last_state = self._every_clone_at(size.depth - 1).state

        # All that the next sweep depends on, apart from the weights. A checkpoint keeps it.
        self.lasting = list(optimiser.arrays)
        if schedule.keeps_state:
            self.lasting.append(self.last_state)

        self._programs: dict[tuple[int, bool], Program] = {}
        self._program(size.depth)  # now, so that no sweep's time includes compiling

    def restore(self, memories: Sequence[Sequence[np.ndarray]]) -> None:
        """Take over each run's copy of `lasting`."""
        if [a.shape for a in memories[0]] != [a.shape[1:] for a in self.lasting]:
            raise HcpError("The model is damaged: its optimiser's state does not fit it.")
        for n, array in enumerate(self.lasting):
            self.backend.write(array, [memory[n] for memory in memories])

    def launches(self, steps: int) -> list[Launch]:
        """The operations of one update, from a span of this many steps."""
        # A short span takes the last rows, so that the newest state is always in one place.
        launches = noted(self.update, range(self.size.depth - steps, self.size.depth))
        return in_bfloat16(launches) if self.rounded else launches

    def _program(self, steps: int) -> Program:
        key = steps, self.rounded
        if key not in self._programs:
            self._programs[key] = self.backend.compile(self.launches(steps), self.network.kernels)
        return self._programs[key]

    def _every_clone_at(self, step: int) -> Steps:
        return self._every_clone_over(range(step, step + 1))

    def _every_clone_over(self, span: range) -> Steps:
        return self.steps.rows(slice(span.start * self.size.clones, span.stop * self.size.clones))
