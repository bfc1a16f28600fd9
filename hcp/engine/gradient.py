"""The backward pass: the gradient of the learners' mean loss over the steps of one update."""

import numpy as np

from hcp.backends import operations as ops
from hcp.backends.launches import Array
from hcp.backends.operations import STOP, transposed
from hcp.engine.inputs import Steps
from hcp.engine.network import Network
from hcp.engine.size import Size


class Gradient:
    def __init__(self, network: Network, size: Size) -> None:
        self.network = network
        self.size = size
        self.layers = network.like_layers()
        rows = size.depth * size.learners
        # The loss's derivatives by the sums of the output layer and of the hidden layer.
        self.errors = network.backend.zeros(network.runs, rows, network.outputs)
        self.slopes = network.backend.zeros(network.runs, rows, network.carried)
        # For each update of a sweep, 1 / the number of predictions that it averages.
        self.shares = network.backend.zeros(network.runs, 1, size.steps)
        self.done = network.backend.zeros(network.runs, 1, 1, np.int32)  # updates

    def prepare(self, itinerary: np.ndarray) -> int:
        """Fill `shares` for a sweep. Returns its steps, which end when the last learner stops."""
        stops = itinerary[: self.size.learners, STOP]
        active = len(stops) - np.bincount(stops).cumsum()[:-1]  # learners, at each step
        steps = np.arange(len(active))
        predictions = np.add.reduceat(active, steps[:: self.size.depth])  # in each update
        self.network.backend.write(self.shares[:, :, : len(predictions)], 1 / predictions)
        self.network.backend.write(self.done, 0)
        return len(steps)

    def of(self, steps: Steps) -> list[Array]:
        """The gradient, as an array for each layer. The state before the steps is a constant."""
        network = self.network
        rows = steps.state.shape[1]
        errors, slopes = self.errors[:, :rows], self.slopes[:, :rows]
        y = steps.state[:, :, network.y]
        network.head.error(errors, y, steps.reading, self.shares, self.done)
        ops.tick(self.done)

        # A reservoir's output layer needs slopes only for what its y does to later steps.
        several_steps = rows > self.size.learners
        if not network.is_reservoir or (network.y_is_fed_back and several_steps):
            self._fill_slopes(slopes, errors, steps)

        h = steps.state[:, :, : network.hidden + 1]
        ops.matmul(self.layers[1], transposed(h), errors, False)
        if not network.is_reservoir:
            self._hidden_layer(slopes[:, :, network.plastic], steps)
        return self.layers

    def _fill_slopes(self, slopes: Array, errors: Array, steps: Steps) -> None:
        """Go back from the last step to the first. In the paper, there is just one."""
        network, plastic = self.network, self.network.plastic
        later = None
        for first in reversed(range(0, slopes.shape[1], self.size.learners)):
            now = slice(first, first + self.size.learners)
            slope, error, state = slopes[:, now], errors[:, now], steps.state[:, now]
            if later is not None:
                self._through_time(slope, error, state, slopes[:, later], steps.reading[:, later])
            dh = slope[:, :, plastic]
            ops.matmul(dh, error, transposed(network.w_output[:, plastic]), later is not None)
            ops.sigmoid_back(dh, state[:, :, plastic], network.low)
            later = now if self.size.through_time else None

    def _through_time(
        self, slope: Array, error: Array, state: Array, later_slope: Array, later_reading: Array
    ) -> None:
        """Put what arrives from the next step into `slope`, and add y's part of it to `error`."""
        network, plastic = self.network, self.network.plastic
        needed = slice(None) if network.y_is_fed_back else plastic
        weights = transposed(network.w_state[:, needed, plastic])
        ops.matmul(slope[:, :, needed], later_slope[:, :, plastic], weights, False)
        ops.carry(slope, slope, later_reading, network.hidden)  # nothing passes a zeroed state
        if network.y_is_fed_back:
            network.head.backward(error, state[:, :, network.y], slope[:, :, network.y])

    def _hidden_layer(self, dh: Array, steps: Steps) -> None:
        """Fill the gradients of the weights into the hidden layer, and of any embeddings."""
        network = self.network
        g_input, g_state, _ = network.parts(self.layers)
        g_embeddings = self.layers[2:]
        previous = steps.previous[:, :, network.learned]
        ops.matmul(g_state[:, network.learned], transposed(previous), dh, False)
        network.source.gradient([g_input, *g_embeddings], dh, steps, network.w_input)
