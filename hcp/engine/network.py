"""The paper's network on a device, for a batch of runs: its weights, head and forward pass.

A state is the row [h, 1, y]. The constant makes each bias one more row of weights, and lies where
every kind of feedback is a single slice of columns that includes it.
"""

from collections.abc import Sequence

import numpy as np

from hcp.backends import operations as ops
from hcp.backends.base import Backend
from hcp.backends.launches import Array
from hcp.backends.operations import NO_TARGET, SYMBOL, TARGET
from hcp.engine.inputs import Input, OneHot, Steps
from hcp.engine.weights import Weights, dimensions, named
from hcp.settings import Settings


class Softmax:
    """The head for targets that are symbols or labels. The loss is the cross entropy."""

    def forward(self, y: Array, losses: Array, reading: Array) -> None:
        """Turn the output layer's sums into y, and give each clone's loss."""
        ops.softmax(y, losses, reading)

    def error(self, out: Array, y: Array, reading: Array, shares: Array, done: Array) -> None:
        """Fill `out` with the gradient of the mean loss by the output layer's sums."""
        ops.output_error(out, y, reading, shares, done)

    def backward(self, error: Array, y: Array, dy: Array) -> None:
        """Add to `error` what `dy`, the gradient by the y that is fed back, makes of it."""
        ops.softmax_back(error, y, dy)


class Squared:
    """The head for targets that are rows of a table. The loss is the mean squared error."""

    def __init__(self, table: Array) -> None:
        self.table = table

    def forward(self, y: Array, losses: Array, reading: Array) -> None:
        ops.squared(losses, y, reading, self.table)

    def error(self, out: Array, y: Array, reading: Array, shares: Array, done: Array) -> None:
        ops.squared_error(out, y, reading, shares, done, self.table)

    def backward(self, error: Array, y: Array, dy: Array) -> None:
        ops.add(error, dy)


class Network:
    """Its `layers` are the hidden layer's weights, the output layer's, and any embeddings."""

    def __init__(
        self,
        backend: Backend,
        weights: Sequence[Weights],
        settings: Settings,
        source: Input | None = None,
        head: Softmax | Squared | None = None,
    ) -> None:
        self.backend = backend
        self.source = source or OneHot()
        self.head = head or Softmax()
        self.kernels = settings.kernels
        self.runs = len(weights)
        self.inputs, self.hidden, self.outputs = dimensions(weights[0])

        # A hidden unit runs from `low` to 1.
        self.low = -1 if settings.activation == "tanh" else 0
        self.offset = 0.0 if settings.activation == "tanh" else settings.sigmoid_offset

        # The columns of a state. A step passes on the first `carried`, and the next one reads
        # those in `fed_back`. Only the weights from those in `learned` change.
        constant = self.hidden
        self.width = self.hidden + 1 + self.outputs
        self.h = slice(constant)
        self.y = slice(constant + 1, None)
        self.y_is_fed_back = settings.feedback in ("both", "output")
        self.carried = self.width if self.y_is_fed_back else constant + 1
        first = 0 if settings.feedback in ("both", "hidden") else constant
        self.fed_back = slice(first, self.carried)
        self.learned = slice(constant, constant + 1) if settings.frozen else self.fed_back

        self.plastic = self.h  # the hidden units that learn; any others must not read these
        self.is_reservoir = settings.reservoir

        self.layers = [
            backend.zeros(self.runs, self.inputs + self.carried, self.hidden),
            backend.zeros(self.runs, self.hidden + 1, self.outputs),
            *self.source.layers,
        ]
        self.w_input = self.layers[0][:, : self.inputs]
        self.w_state = self.layers[0][:, self.inputs :]
        self.w_output = self.layers[1]
        self._load(weights)

    def forward(
        self, step: Steps, before: Array, losses: Array, source: Input | None = None
    ) -> None:
        """h = sigmoid([x, h, y] @ w_hidden + b_hidden - offset), then y = softmax(h @ ...)."""
        h, y = step.state[:, :, self.h], step.state[:, :, self.y]
        ops.carry(step.previous, before[:, :, : self.carried], step.reading, self.hidden)
        ops.matmul(h, step.previous[:, :, self.fed_back], self.w_state[:, self.fed_back], False)
        table, rows = (source or self.source).drive(step, self.w_input)
        ops.sigmoid(h, table, rows, self.offset, self.low)
        ops.matmul(y, step.state[:, :, : self.hidden + 1], self.w_output, False)
        self.head.forward(y, losses, step.reading)

    def steps(self, rows: int, source: Input | None = None) -> Steps:
        """New arrays for a forward pass of this many rows, with zeroed states and no targets."""
        source = source or self.source
        steps = Steps(
            reading=self.backend.zeros(self.runs, rows, SYMBOL + source.window, np.int32),
            x=self.backend.zeros(self.runs, rows, source.width),
            previous=self.backend.zeros(self.runs, rows, self.carried),
            state=self.backend.zeros(self.runs, rows, self.width),
        )
        self.backend.write(steps.reading[:, :, TARGET : TARGET + 1], NO_TARGET)
        self.zero(steps.state)
        return steps

    def zero(self, state: Array) -> None:
        """Set h and y to 0, and the constant between them to 1."""
        self.backend.write(state, np.arange(self.width) == self.hidden)

    def like_layers(self) -> list[Array]:
        """A new array of zeros for each layer, with a number for each weight."""
        return [self.backend.zeros(*layer.shape) for layer in self.layers]

    def parts(self, layers: Sequence[Array]) -> tuple[Array, Array, Array]:
        """Of arrays like `layers`, the plastic parts like `w_input`, `w_state` and `w_output`."""
        hidden = layers[0][:, :, self.plastic]
        return hidden[:, : self.inputs], hidden[:, self.inputs :], layers[1]

    def _load(self, weights: Sequence[Weights]) -> None:
        """Copy each run's weights to the device."""
        bias_row = self.inputs + self.hidden
        hidden = [np.insert(w["w_hidden"], bias_row, w["b_hidden"], 0) for w in weights]
        output = [np.vstack([w["w_output"], w["b_output"]]) for w in weights]
        self.backend.write(self.layers[0], [w[: self.inputs + self.carried] for w in hidden])
        self.backend.write(self.layers[1], output)
        if self.source.layers:
            self.backend.write(self.layers[2], [w["embeddings"] for w in weights])

    def weights(self) -> list[Weights]:
        """Copy each run's weights from the device."""
        bias_row = self.inputs + self.hidden
        unconnected = self.width - self.carried  # rows for a y that is not fed back
        by_run = []
        for hidden, output, *embeddings in zip(*map(self.backend.read, self.layers), strict=True):
            w_hidden = np.pad(np.delete(hidden, bias_row, 0), [(0, unconnected), (0, 0)])
            weights = named(w_hidden, hidden[bias_row], output[:-1], output[-1])
            if embeddings:
                weights["embeddings"] = embeddings[0]
            by_run.append(weights)
        return by_run
