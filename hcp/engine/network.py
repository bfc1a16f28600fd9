"""The paper's network on a device, for a batch of runs: its forward and backward passes.

A state is the row [h, 1, y]. The constant makes each bias one more row of weights, and lies where
every kind of feedback is a single slice of columns that includes it.
"""

from collections.abc import Sequence

import numpy as np

from hcp.backends.base import Array, Backend, Kernels, transposed
from hcp.engine.weights import Weights
from hcp.settings import Settings


class Network:
    def __init__(self, backend: Backend, weights: Sequence[Weights], settings: Settings) -> None:
        self.backend = backend
        self.runs = len(weights)
        self.offset = settings.sigmoid_offset
        self.hidden, self.symbols = hidden, symbols = weights[0].w_output.shape
        self.width = hidden + 1 + symbols
        self.h, self.bias, self.y = (
            slice(hidden),
            slice(hidden, hidden + 1),
            slice(hidden + 1, None),
        )
        self.fed_back = slice(
            0 if settings.feedback in ("both", "hidden") else hidden,
            self.width if settings.feedback in ("both", "output") else hidden + 1,
        )
        self.learned = self.bias if settings.frozen else self.fed_back

        self.layers = self.like_layers()
        self.load(weights)
        self.w_input, self.w_state, self.w_output = self._parts(self.layers)

    def like_layers(self) -> list[Array]:
        """Zeros in the shapes of the hidden layer and the output layer."""
        return [
            self.backend.zeros(self.runs, self.symbols + self.width, self.hidden),
            self.backend.zeros(self.runs, self.hidden + 1, self.symbols),
        ]

    def _parts(self, layers: Sequence[Array]) -> tuple[Array, Array, Array]:
        return layers[0][:, : self.symbols], layers[0][:, self.symbols :], layers[1]

    def load(self, weights: Sequence[Weights]) -> None:
        bias = self.symbols + self.hidden
        hidden = [np.insert(w.w_hidden, bias, w.b_hidden, 0) for w in weights]
        self.backend.write(self.layers[0], hidden)
        self.backend.write(self.layers[1], [np.vstack([w.w_output, w.b_output]) for w in weights])

    def weights(self) -> list[Weights]:
        bias = self.symbols + self.hidden
        return [
            Weights(np.delete(hidden, bias, 0), hidden[bias], output[:-1], output[-1])
            for hidden, output in zip(*map(self.backend.read, self.layers), strict=True)
        ]

    def zero_states(self, rows: int) -> Array:
        states = self.backend.zeros(self.runs, rows, self.width)
        self.backend.write(states[:, :, self.bias], 1)
        return states

    def forward(
        self, k: Kernels, state: Array, previous: Array, table: Array, cue: Array, losses: Array
    ) -> None:
        """One step. A clone's input adds the row of `table` that its cue names."""
        h, y = state[:, :, self.h], state[:, :, self.y]
        k.matmul(h, previous[:, :, self.fed_back], self.w_state[:, self.fed_back])
        k.sigmoid(h, table, cue, self.offset)
        k.matmul(y, state[:, :, : self.hidden + 1], self.w_output)
        k.softmax(y, losses, cue)

    def backward(
        self, k: Kernels, slope: Array, error: Array, state: Array, add: bool = False
    ) -> None:
        """From the error at the logits to the slope at the hidden layer's input."""
        dh = slope[:, :, self.h]
        k.matmul(dh, error, transposed(self.w_output[:, self.h]), add)
        k.sigmoid_back(dh, state[:, :, self.h])

    def backward_in_time(
        self, k: Kernels, slope: Array, error: Array, state: Array, later: Array, later_cue: Array
    ) -> None:
        """As `backward`, with the gradient that arrives from the next step's slope."""
        k.matmul(slope, later[:, :, self.h], transposed(self.w_state))
        k.carry(slope, slope, later_cue, self.hidden)  # nothing flows back past a zeroed state
        k.softmax_back(error, state[:, :, self.y], slope[:, :, self.y])
        self.backward(k, slope, error, state, add=True)

    def gradient(
        self, k: Kernels, out: Sequence[Array], slope: Array, error: Array, state: Array,
        previous: Array, cue: Array,
    ) -> None:  # fmt: skip
        """The gradient of both layers, summed over the given rows."""
        g_input, g_state, g_output = self._parts(out)
        dh = slope[:, :, self.h]
        k.matmul(g_output, transposed(state[:, :, : self.hidden + 1]), error)
        k.matmul(g_state[:, self.learned], transposed(previous[:, :, self.learned]), dh)
        k.scatter(g_input, dh, cue)
