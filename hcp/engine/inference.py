"""Running a network forward: on its own predictions, or on inputs that the host chooses."""

import math
from collections.abc import Iterator

import numpy as np

from hcp.backends import operations as ops
from hcp.backends.cpu import CpuBackend
from hcp.backends.launches import Array, noted
from hcp.backends.operations import FRESH, ITINERARY_COLUMNS, PHASE, SYMBOL
from hcp.engine.inputs import Vectors
from hcp.engine.network import Network, Softmax, Squared
from hcp.engine.weights import Weights, dimensions
from hcp.settings import Settings

FEEDBACKS = ("argmax", "soft")


class Recall:
    """Feeds a prompt from a zero state, then the predictions of the weights as they are now."""

    def __init__(
        self, network: Network, prompt: np.ndarray, length: int, soft: bool = True
    ) -> None:
        self.network = network
        backend, runs = network.backend, network.runs
        rows = len(FEEDBACKS) if soft else 1
        self.first_input = np.arange(network.outputs) == prompt[0]
        source = Vectors(backend, network.inputs)  # a soft input is no single row of weights
        self.step = network.steps(rows, source)
        self.predicted = backend.zeros(runs, rows, length - 1, np.int32)
        self.clock = backend.zeros(runs, 1, 1, np.int32)
        given = backend.copy(prompt[None], runs, np.int32)
        losses = backend.zeros(runs, rows, 1)

        def one_step() -> None:
            network.forward(self.step, self.step.state, losses, source)
            y = self.step.state[:, :, network.y]
            ops.choose(self.step.x, self.predicted, y, given, self.clock)
            ops.tick(self.clock)

        self.launches = noted(one_step)
        self.program = backend.compile(self.launches, network.kernels)

    def __call__(self) -> np.ndarray:
        """Predictions for positions 1 on, within the prompt too: [run, feedback, step]."""
        self._rewind()
        self.program(self.predicted.shape[2])
        return self.network.backend.read(self.predicted)

    def agrees_until(self, text: np.ndarray, given: int) -> int:
        """The position of the first error in the first run's `argmax` recall, or else the length.

        The first `given` characters are the prompt. The rest is recalled in growing pieces.
        """
        self._rewind()
        done = 0
        while done < len(text) - 1:
            steps = min(len(text) - 1 - done, max(32, done))
            self.program(steps)
            first = max(done, given - 1)
            done += steps
            predicted = self.network.backend.read(self.predicted[:, :1, first:done])[0, 0]
            wrong = np.flatnonzero(predicted != text[first + 1 : done + 1])
            if len(wrong):
                return first + 1 + int(wrong[0])
        return len(text)

    def _rewind(self) -> None:
        self.network.zero(self.step.state)
        self.network.backend.write(self.step.x, self.first_input)
        self.network.backend.write(self.clock, 0)


class Proofreader:
    """Finds where the weights, as they are now, fail to predict a text. All clones read at once.

    Each starts from a state that training left, which differs a little from that of a recall. So
    its first steps only let it settle, and the clone before it reads those positions.
    """

    SETTLING = 256  # steps at most

    def __init__(self, network: Network, tape: Array, clones: int) -> None:
        self.network = network
        backend = network.backend
        self.positions = tape.shape[1]
        self.stretch = math.ceil(self.positions / clones)
        self.settling = min(self.SETTLING, self.stretch)
        self.step = network.steps(clones)
        self.itinerary = backend.zeros(1, clones, ITINERARY_COLUMNS, np.int32)
        self.clock = backend.zeros(1, 1, 1, np.int32)
        self.predicted = backend.zeros(1, clones, self.settling + self.stretch, np.int32)
        losses = backend.zeros(1, clones, 1)
        unused_input = backend.zeros(1, clones, network.outputs)
        no_prompt = backend.zeros(1, 1, 1, np.int32)

        def one_step() -> None:
            ops.read(self.step.reading, tape, self.itinerary, self.clock)
            network.forward(self.step, self.step.state, losses)
            y = self.step.state[:, :, network.y]
            ops.choose(unused_input, self.predicted, y, no_prompt, self.clock)
            ops.tick(self.clock)

        self.program = backend.compile(noted(one_step), network.kernels)

    def __call__(self, itinerary: np.ndarray, states: np.ndarray) -> np.ndarray:
        """The likeliest successor of each position, from the clones' places and states."""
        backend = self.network.backend
        backend.write(self.itinerary, itinerary)
        backend.write(self.step.state, states)
        backend.write(self.clock, 0)
        self.program(self.settling + self.stretch)
        steps = self.settling + np.arange(self.stretch)
        successors = np.zeros(self.positions, np.int32)
        read = (itinerary[:, PHASE, None] + steps) % self.positions
        successors[read] = backend.read(self.predicted)[0][:, steps]
        return successors


class Follower:
    """Feeds a network the symbols of a given sequence, from a zero state. Always on the CPU.

    One program takes many steps, and keeps each one's state in a row of its own.
    """

    def __init__(self, weights: Weights, settings: Settings, length: int) -> None:
        """`length` is how many symbols it should expect at a time."""
        # Noting a step costs about as much as starting the program ten times.
        self.rows = min(max(1, math.isqrt(length // 10)), 256)
        self.network = Network(CpuBackend(), [weights], settings)
        self.steps = self.network.steps(self.rows)
        losses = self.network.backend.zeros(1, 1, 1)

        def all_steps() -> None:
            state = self.steps.state[:, -1:]
            for row in range(self.rows):
                step = self.steps.rows(slice(row, row + 1))
                self.network.forward(step, state, losses)
                state = step.state

        self.program = self.network.backend.compile(noted(all_steps), settings.kernels)

    def read(self, numbers: np.ndarray, zero_at: int | None) -> Iterator[tuple[slice, np.ndarray]]:
        """Some positions at a time, with the state after each, which the next ones overwrite.

        The state is zeroed before the symbol `zero_at`, if there is one.
        """
        reading, states = self.steps.reading[0], self.steps.state[0]
        for start in range(0, len(numbers), self.rows):
            symbols = numbers[start : start + self.rows]
            reading[: len(symbols), SYMBOL] = symbols
            reading[: len(symbols), FRESH] = symbols == zero_at
            self.program(1)
            yield slice(start, start + len(symbols)), states[: len(symbols)]


class Stepper:
    """Steps through `rows` sequences side by side, from zeroed states. Always on the CPU."""

    def __init__(self, weights: Weights, settings: Settings, real: bool, rows: int) -> None:
        backend = CpuBackend(threads=1)
        inputs, _, outputs = dimensions(weights)
        head = Squared(backend.zeros(1, 1, outputs)) if real else Softmax()
        self.network = Network(backend, [weights], settings, Vectors(backend, inputs), head)
        self.step = self.network.steps(rows)
        losses = backend.zeros(1, rows, 1)
        launches = noted(self.network.forward, self.step, self.step.state, losses)
        self.program = backend.compile(launches, settings.kernels)

    def restart(self) -> None:
        self.network.zero(self.step.state)

    def __call__(self, x: np.ndarray) -> np.ndarray:
        """Feed a vector to the first `len(x)` sequences. The next call overwrites the outputs."""
        self.step.x[:, : len(x)] = x
        self.program(1)
        return self.step.state[0, : len(x), self.network.y]
