"""Runs a trained network forward, a step at a time, on inputs that the host chooses."""

import numpy as np

from hcp.backends.base import Kernels
from hcp.backends.choice import open_backend
from hcp.engine.heads import Softmax, Squared
from hcp.engine.inputs import Vectors
from hcp.engine.network import Network
from hcp.engine.weights import Weights
from hcp.settings import Settings


class Reader:
    """Reads `rows` sequences side by side, from zeroed states. Always on the CPU."""

    def __init__(self, weights: Weights, settings: Settings, real: bool, rows: int) -> None:
        self.backend = backend = open_backend("cpu", threads=1)
        hidden, outputs = weights.w_output.shape
        source = Vectors(backend, 1, len(weights.w_hidden) - hidden - outputs)
        head = Squared(backend, np.zeros((1, outputs))) if real else Softmax()
        self.network = Network(backend, [weights], settings, source, head)
        self.step = self.network.steps(rows)
        k = Kernels()
        self.network.forward(k, self.step, self.step.state, backend.zeros(1, rows, 1))
        self.program = backend.compile(k.launches)

    def restart(self) -> None:
        self.network.zero(self.step.state)

    def __call__(self, x: np.ndarray) -> np.ndarray:
        """The outputs for the first `len(x)` sequences. They last until the next call."""
        self.backend.write(self.step.x[:, : len(x)], x)
        self.program(1)
        return self.step.state[0, : len(x), self.network.y]
