"""The sweep. Every recurrent method in the project is this loop with other settings."""

import numpy as np

from hcp.backends.base import Array, Kernels, Program
from hcp.engine.network import Network
from hcp.engine.optimisers import make_optimiser
from hcp.engine.schedule import Schedule
from hcp.settings import Settings
from hcp.size import Size


class Sweep:
    """Trains a batch of networks on one text, given as symbol numbers."""

    def __init__(self, network: Network, text: np.ndarray, model: str, settings: Settings) -> None:
        self.network, self.backend = network, network.backend
        self.size = size = Size.of(settings, model, len(text), network.symbols)
        self.schedule = Schedule(text, size, settings)
        self.optimiser = make_optimiser(network, settings)
        self._allocate()
        updates, rest = divmod(size.steps, size.depth)
        self.programs = [(self._compile(size.depth), updates)]
        if rest:
            self.programs.append((self._compile(rest, first=size.depth - rest), 1))

    def __call__(self, sweeps_done: int) -> np.ndarray:
        """Run one sweep. Returns the loss as [run, history]."""
        self.rewind(sweeps_done)
        for program, repeats in self.programs:
            program(repeats)
        return self.backend.read(self.history)[:, 0]

    def rewind(self, sweeps_done: int) -> None:
        self.backend.write(self.clones, self.schedule.clones(sweeps_done))
        self.backend.write(self.clock, 0)

    def _update(self, k: Kernels, steps: range) -> None:
        """One update. In the paper it spans a single step, and the loop back in time is empty."""
        network, clones, learners = self.network, self.size.clones, self.size.learners

        # Every clone reads its next character and predicts the one after it.
        state = self.last_state
        for t in steps:
            cue, previous = _block(self.cues, t, clones), _block(self.previous, t, clones)
            k.read(cue, self.tape, self.clones, self.clock)
            k.carry(previous, state, cue, network.hidden)
            state = _block(self.states, t, clones)
            network.forward(k, state, previous, network.w_input, cue, self.losses)
            # The mean cross entropy is the loss at this history.
            k.average(self.history, self.losses, cue, self.clock)

        # The gradient of the mean loss of the clones that learn: all, or in the regular model one.
        learning = slice(steps.start * clones, None, clones // learners)
        cue, previous, state = (a[:, learning] for a in (self.cues, self.previous, self.states))
        slope, error = (a[:, steps.start * learners :] for a in (self.slopes, self.errors))
        k.output_error(error, state[:, :, network.y], cue, self.shares, self.clock)
        last = len(steps) - 1
        network.backward(k, *(_block(a, last, learners) for a in (slope, error, state)))
        for t in reversed(range(last)):
            now = (_block(a, t, learners) for a in (slope, error, state))
            later = (_block(a, t + 1, learners) for a in (slope, cue))
            network.backward_in_time(k, *now, *later)
        network.gradient(k, self.gradient, slope, error, state, previous, cue)

        # The shared weights move.
        self.optimiser.update(k, self.gradient)

    def _compile(self, steps: int, first: int = 0) -> Program:
        # A short last chunk takes the last blocks, so the newest state is always in one place.
        kernels = Kernels()
        self._update(kernels, range(first, first + steps))
        return self.backend.compile(kernels.launches)

    def _allocate(self) -> None:
        network, backend, size, runs = self.network, self.backend, self.size, self.network.runs
        # These hold a block of rows for each step between two updates.
        self.cues = backend.zeros(runs, size.depth * size.clones, 3, np.int32)
        self.previous = network.zero_states(size.depth * size.clones)
        self.states = network.zero_states(size.depth * size.clones)
        self.slopes = backend.zeros(runs, size.depth * size.learners, network.width)
        self.errors = backend.zeros(runs, size.depth * size.learners, network.symbols)
        self.last_state = _block(self.states, size.depth - 1, size.clones)

        self.gradient = network.like_layers()
        self.losses = backend.zeros(runs, size.clones, 1)
        self.history = backend.zeros(runs, 1, size.steps)
        self.clock = backend.zeros(runs, 1, 1, np.int32)
        self.clones = backend.zeros(runs, size.clones, 2, np.int32)
        self.tape = backend.zeros(runs, len(self.schedule.tape), 3, np.int32)
        self.shares = backend.zeros(runs, 1, size.steps)
        backend.write(self.tape, self.schedule.tape)
        backend.write(self.shares, self.schedule.shares())

    @property
    def memory(self) -> list[Array]:
        """What the next sweep depends on, apart from the weights."""
        carried = [] if self.schedule.zeroing == "sweep" else [self.last_state]
        return [*self.optimiser.arrays, *carried]


def _block(array: Array, step: int, rows: int) -> Array:
    return array[:, step * rows : (step + 1) * rows]
