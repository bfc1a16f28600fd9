"""Recall: feed a prompt from a zero state, then the network's own predictions."""

import numpy as np

from hcp.backends.base import NO_TARGET, Kernels
from hcp.engine.network import Network

FEEDBACKS = ("argmax", "soft")


class Recall:
    """Plays a network from a prompt, with its weights as they are at each call."""

    def __init__(self, network: Network, prompt: np.ndarray, length: int) -> None:
        self.network = network
        backend, runs, rows = network.backend, network.runs, len(FEEDBACKS)
        self.first = np.arange(network.symbols) == prompt[0]
        self.x = backend.zeros(runs, rows, network.symbols)
        self.state = network.zero_states(rows)
        self.predicted = backend.zeros(runs, rows, length - 1, np.int32)
        self.clock = backend.zeros(runs, 1, 1, np.int32)
        previous = network.zero_states(rows)
        drive = backend.zeros(runs, rows, network.hidden)
        losses = backend.zeros(runs, rows, 1)
        given = backend.zeros(runs, 1, len(prompt), np.int32)
        cue = backend.zeros(runs, rows, 3, np.int32)
        backend.write(given, prompt)
        backend.write(cue, [(row, NO_TARGET, False) for row in range(rows)])

        k = Kernels()
        k.matmul(drive, self.x, network.w_input)  # a soft input is no single row of weights
        k.carry(previous, self.state, cue, network.hidden)
        network.forward(k, self.state, previous, drive, cue, losses)
        k.choose(self.x, self.predicted, self.state[:, :, network.y], given, self.clock)
        k.tick(self.clock)
        self.program = backend.compile(k.launches)

    def __call__(self) -> np.ndarray:
        """Predictions for positions 1 on, within the prompt too: [run, feedback, step]."""
        self._rewind()
        self.program(self.predicted.shape[2])
        return self.network.backend.read(self.predicted)

    def states(self) -> np.ndarray:
        """The state after each step, under `argmax` feedback: [step, run, column]."""
        self._rewind()
        states = []
        for _ in range(self.predicted.shape[2]):
            self.program(1)
            states.append(self.network.backend.read(self.state)[:, 0])
        return np.array(states)

    def _rewind(self) -> None:
        network, backend = self.network, self.network.backend
        backend.write(self.state, np.arange(network.width) == network.hidden)
        backend.write(self.x, self.first)
        backend.write(self.clock, 0)
