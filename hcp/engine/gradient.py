"""The backward pass: the gradient of the learners' mean loss over the steps of one update."""

import numpy as np

from hcp.backends import operations as ops
from hcp.backends.columns import STOP
from hcp.backends.launches import Array
from hcp.backends.operations import transposed
from hcp.engine.inputs import Steps
from hcp.engine.network import Network
from hcp.engine.size import Size


class Gradient:
    def __init__(self, network: Network, size: Size) -> None:
        self.network, self.size = network, size
        zeros, runs, rows = network.backend.zeros, network.runs, size.depth * size.learners
        self.layers = network.like_layers()
        # The loss's derivatives by the sums of the output layer and of the hidden layer.
        self.errors = zeros(runs, rows, network.outputs)
        self.slopes = zeros(runs, rows, network.carried)
        self.shares = zeros(runs, 1, size.steps)

    def prepare(self, itinerary: np.ndarray) -> int:
        """Give each step 1 / the number of predictions that its update averages, and count them."""
        stops, depth = itinerary[: self.size.learners, STOP], self.size.depth
        active = len(stops) - np.bincount(stops).cumsum()[:-1]
        steps = np.arange(len(active))
        shares = 1 / np.add.reduceat(active, steps[::depth])[steps // depth]
        self.network.backend.write(self.shares[:, :, : len(shares)], shares)
        return len(shares)

    def of(self, steps: Steps, clock: Array) -> list[Array]:
        """An array for each layer. The state before the first of the steps is a constant."""
        network, learners, rows = self.network, self.size.learners, steps.state.shape[1]
        errors, slopes = self.errors[:, :rows], self.slopes[:, :rows]
        network.head.error(errors, steps.state[:, :, network.y], steps.reading, self.shares, clock)

        later, firsts = None, range(0, rows, learners)  # in the paper, there is just one
        needs_slopes = not network.is_reservoir or (network.y_is_fed_back and len(firsts) > 1)
        for first in reversed(firsts) if needs_slopes else ():
            now = slice(first, first + learners)
            slope, error, state = slopes[:, now], errors[:, now], steps.state[:, now]
            if later:
                self._through_time(slope, error, state, slopes[:, later], steps.reading[:, later])
            dh = slope[:, :, network.plastic]
            ops.matmul(dh, error, transposed(network.w_output[:, network.plastic]), bool(later))
            ops.sigmoid_back(dh, state[:, :, network.plastic], network.low)
            later = now

        h, g_output = steps.state[:, :, : network.hidden + 1], self.layers[1]
        ops.matmul(g_output, transposed(h), errors, False)
        if not network.is_reservoir:
            self._hidden_layer(slopes[:, :, network.plastic], steps)
        return self.layers

    def _through_time(
        self, slope: Array, error: Array, state: Array, later_slope: Array, later_reading: Array
    ) -> None:
        """Fill `slope`, and add to `error`, what arrives from the next step."""
        network, plastic = self.network, self.network.plastic
        needed = slice(None) if network.y_is_fed_back else plastic
        weights = transposed(network.w_state[:, needed, plastic])
        ops.matmul(slope[:, :, needed], later_slope[:, :, plastic], weights, False)
        ops.carry(slope, slope, later_reading, network.hidden)  # nothing passes a zeroed state
        if network.y_is_fed_back:
            network.head.backward(error, state[:, :, network.y], slope[:, :, network.y])

    def _hidden_layer(self, dh: Array, steps: Steps) -> None:
        network, (g_hidden, g_output, *g_tables) = self.network, self.layers
        g_input, g_state, _ = network.parts([g_hidden[:, :, network.plastic], g_output])
        previous = steps.previous[:, :, network.learned]
        ops.matmul(g_state[:, network.learned], transposed(previous), dh, False)
        network.source.gradient([g_input, *g_tables], dh, steps, network.w_input)
