"""The paper's network on a device, for a batch of runs: its forward and backward passes.

A state is the row [h, 1, y]. The constant makes each bias one more row of weights, and lies where
every kind of feedback is a single slice of columns that includes it.
"""

from collections.abc import Sequence

import numpy as np

from hcp.backends.base import NO_TARGET, SYMBOL, TARGET, Array, Backend, Kernels, transposed
from hcp.engine.heads import Head, Softmax
from hcp.engine.inputs import Input, OneHot, Steps
from hcp.engine.weights import Weights
from hcp.settings import Settings


class Network:
    def __init__(
        self,
        backend: Backend,
        weights: Sequence[Weights],
        settings: Settings,
        source: Input | None = None,
        head: Head | None = None,
    ) -> None:
        self.backend, self.source, self.head = backend, source or OneHot(), head or Softmax()
        self.runs = len(weights)
        tanh = settings.activation == "tanh"
        self.offset, self.low = 0.0 if tanh else settings.sigmoid_offset, -1 if tanh else 0
        self.hidden, self.outputs = hidden, outputs = weights[0].w_output.shape
        self.inputs = len(weights[0].w_hidden) - hidden - outputs
        self.width = hidden + 1 + outputs
        self.h, self.y = slice(hidden), slice(hidden + 1, None)

        self.y_is_fed_back = settings.feedback in ("both", "output")
        self.carried = self.width if self.y_is_fed_back else hidden + 1
        self.fed_back = slice(
            0 if settings.feedback in ("both", "hidden") else hidden, self.carried
        )
        self.learned = slice(hidden, hidden + 1) if settings.frozen else self.fed_back

        # The hidden units that learn. Any others must have no input from these.
        self.plastic = self.h

        self.layers = [
            backend.zeros(self.runs, self.inputs + self.carried, hidden),
            backend.zeros(self.runs, hidden + 1, outputs),
            *self.source.layers,
        ]
        self.w_input, self.w_state, self.w_output = self._parts(self.layers)
        self.load(weights)

    def forward(
        self, k: Kernels, step: Steps, before: Array, losses: Array, source: Input | None = None
    ) -> None:
        """One step, from the state before it."""
        h, y = step.state[:, :, self.h], step.state[:, :, self.y]
        k.carry(step.previous, before[:, :, : self.carried], step.cue, self.hidden)
        k.matmul(h, step.previous[:, :, self.fed_back], self.w_state[:, self.fed_back])
        table, rows = (source or self.source).drive(k, step, self.w_input)
        k.sigmoid(h, table, rows, self.offset, self.low)
        k.matmul(y, step.state[:, :, : self.hidden + 1], self.w_output)
        self.head.forward(k, y, losses, step.cue)

    def backward(
        self, k: Kernels, slope: Array, error: Array, step: Steps, add: bool = False
    ) -> None:
        """From the error at the output layer's sums to the slope at the hidden layer's."""
        dh = slope[:, :, self.plastic]
        k.matmul(dh, error, transposed(self.w_output[:, self.plastic]), add)
        k.sigmoid_back(dh, step.state[:, :, self.plastic], self.low)

    def backward_in_time(
        self, k: Kernels, slope: Array, error: Array, step: Steps, later_slope: Array, later: Steps
    ) -> None:
        """As `backward`, with the gradient that arrives from the next step."""
        needed = slice(None) if self.y_is_fed_back else self.plastic
        weights = transposed(self.w_state[:, needed, self.plastic])
        k.matmul(slope[:, :, needed], later_slope[:, :, self.plastic], weights)
        k.carry(slope, slope, later.cue, self.hidden)  # nothing flows back past a zeroed state
        if self.y_is_fed_back:
            self.head.backward(k, error, step.state[:, :, self.y], slope[:, :, self.y])
        self.backward(k, slope, error, step, add=True)

    def gradient(
        self, k: Kernels, out: Sequence[Array], slope: Array, error: Array, steps: Steps
    ) -> None:
        """The gradient of every layer, summed over the given rows."""
        g_input, g_state, g_output = self._parts([out[0][:, :, self.plastic], out[1]])
        dh = slope[:, :, self.plastic]
        k.matmul(g_output, transposed(steps.state[:, :, : self.hidden + 1]), error)
        k.matmul(g_state[:, self.learned], transposed(steps.previous[:, :, self.learned]), dh)
        self.source.gradient(k, [g_input, *out[2:]], dh, steps, self.w_input)

    def steps(self, rows: int, source: Input | None = None) -> Steps:
        """Room for this many rows, with zeroed states and no targets."""
        source, zeros = source or self.source, self.backend.zeros
        cue = zeros(self.runs, rows, SYMBOL + source.window, np.int32)
        widths = (source.width, self.carried, self.width)
        steps = Steps(cue, *(zeros(self.runs, rows, width) for width in widths))
        self.backend.write(cue[:, :, TARGET : TARGET + 1], NO_TARGET)
        self.zero(steps.state)
        return steps

    def zero(self, state: Array) -> None:
        self.backend.write(state, np.arange(self.width) == self.hidden)

    def like_layers(self) -> list[Array]:
        return [self.backend.zeros(*layer.shape) for layer in self.layers]

    def load(self, weights: Sequence[Weights]) -> None:
        bias, rows = self.inputs + self.hidden, self.inputs + self.carried
        hidden = [np.insert(w.w_hidden, bias, w.b_hidden, 0)[:rows] for w in weights]
        self.backend.write(self.layers[0], hidden)
        self.backend.write(self.layers[1], [np.vstack([w.w_output, w.b_output]) for w in weights])

    def weights(self) -> list[Weights]:
        bias, unconnected = self.inputs + self.hidden, [(0, self.width - self.carried), (0, 0)]
        return [
            Weights(
                np.pad(np.delete(hidden, bias, 0), unconnected), hidden[bias], out[:-1], out[-1]
            )
            for hidden, out in zip(*map(self.backend.read, self.layers[:2]), strict=True)
        ]

    def _parts(self, layers: Sequence[Array]) -> tuple[Array, Array, Array]:
        return layers[0][:, : self.inputs], layers[0][:, self.inputs :], layers[1]
