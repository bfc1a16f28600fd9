"""Adam, as if the hidden states that a weight reads were uncorrelated and equally large.

If C is the states' mean outer product and P is about C^(-1/2), a gradient g moves the weights by
P @ Adam(P @ g). Faint directions of the state are then learned as fast as strong ones. The network
itself stays as it is.
"""

import math
from collections.abc import Sequence

import numpy as np

from hcp.backends import operations as ops
from hcp.backends.base import Program
from hcp.backends.launches import Array
from hcp.backends.operations import transposed
from hcp.engine.network import Network
from hcp.engine.optimisers import Adam
from hcp.settings import Settings

MOST_GROWTH = 2.2  # of a faint direction in one round. Faster, and strong ones would shrink.


def growths(reach: float, width: int) -> list[tuple[float, float]]:
    """For each round, a and b. An eigenvalue x becomes x (a - b x)^2, which stays below 1."""
    whole = reach * math.sqrt(width)
    rounds = math.ceil(math.log(whole, MOST_GROWTH))
    growth = whole ** (1 / rounds)
    return [(growth, 4 * growth**3 / 27)] * rounds


class WhitenedAdam(Adam):
    """For hidden feedback, where both layers read the row [h, 1]. P starts as the identity."""

    def __init__(self, network: Network, settings: Settings) -> None:
        super().__init__(network, settings)
        self.whitener = network.backend.copy(np.eye(network.hidden + 1), network.runs)
        self.whitened, self.changes = network.like_layers(), network.like_layers()

    def move(self, gradient: Sequence[Array], rates: Sequence[Array]) -> None:
        ops.tick(self.count)
        layers = self.network.layers, gradient, self.means, self.squares, self.whitened
        parts = map(self._learned, (*layers, self.changes))
        inputs, *from_states = zip(*parts, self.network.parts(rates), strict=True)
        w, g, m, v, _, _, rate = inputs
        ops.adam(w, g, m, v, self.count, rate, *self.CONSTANTS)
        for w, g, m, v, whitened, change, rate in from_states:
            ops.matmul(whitened, self.whitener, g, False)
            ops.scale(change, change, 0, 0)
            ops.adam(change, whitened, m, v, self.count, rate, *self.CONSTANTS)
            ops.matmul(w, self.whitener, change, True)

    def renewal(self, states: Array, reach: float) -> Program:
        """A program that fits P to these rows, and multiplies no direction by more than `reach`.

        It is Newton and Schulz's iteration. Stopping early leaves the faintest directions short
        of white, so that they do not blow up.
        """
        rows, width, p = states.shape[1], self.network.hidden + 1, self.whitener
        c, step, product = (self.network.backend.zeros(*p.shape) for _ in range(3))

        def fit(h: Array) -> None:
            ops.matmul(c, transposed(h), h, False)
            ops.scale(c, c, 1 / (rows * width), 0)  # no state is above 1, so no eigenvalue is
            ops.scale(p, c, 0, width**-0.5)
            for growth, shrinkage in growths(reach, width):
                ops.scale(step, c, -shrinkage, growth)
                ops.matmul(product, p, step, False)
                ops.scale(p, product, 1, 0)
                ops.matmul(product, c, step, False)
                ops.matmul(c, step, product, False)

        return self.network.compile(fit, states[:, :, :width])

    def _learned(self, layers: Sequence[Array]) -> tuple[Array, Array, Array]:
        return self.network.parts([layers[0][:, :, self.network.plastic], layers[1]])
