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
from hcp.backends.launches import Array, noted
from hcp.backends.operations import transposed
from hcp.engine.network import Network
from hcp.engine.optimisers import Adam
from hcp.settings import Settings

MOST_GROWTH = 2.2  # of a faint direction in one round. Faster, and strong ones would shrink.


def whitening_rounds(amplification: float, width: int) -> tuple[int, float, float]:
    """How many rounds it takes to fit P, and the two constants of a round.

    A round turns an eigenvalue x into x (growth - shrinkage x)^2, which stays below 1.
    """
    whole = amplification * math.sqrt(width)
    rounds = math.ceil(math.log(whole, MOST_GROWTH))
    growth = whole ** (1 / rounds)
    return rounds, growth, 4 * growth**3 / 27


class WhitenedAdam(Adam):
    """Adam on whitened states. It needs hidden feedback, where both layers read the row [h, 1]."""

    def __init__(self, network: Network, settings: Settings) -> None:
        super().__init__(network, settings)
        self.whitener = network.backend.copy(np.eye(network.hidden + 1), network.runs)  # P
        self.arrays.append(self.whitener)
        self.whitened = network.like_layers()
        self.changes = network.like_layers()

    def move(self, gradient: Sequence[Array], rates: Sequence[Array]) -> None:
        parts = self.network.parts
        w, g, m, v = map(parts, (self.network.layers, gradient, self.means, self.squares))
        whitened, change, rate = map(parts, (self.whitened, self.changes, rates))
        ops.tick(self.count)
        # Part 0 reads the input, and gets plain Adam. Parts 1 and 2 read the state.
        ops.adam(w[0], g[0], m[0], v[0], self.count, rate[0], *self.CONSTANTS)
        for n in (1, 2):
            ops.matmul(whitened[n], self.whitener, g[n], False)
            ops.scale(change[n], change[n], 0, 0)
            ops.adam(change[n], whitened[n], m[n], v[n], self.count, rate[n], *self.CONSTANTS)
            ops.matmul(w[n], self.whitener, change[n], True)

    def renewal(self, states: Array, amplification: float) -> Program:
        """A program that fits P to these states. P multiplies by `amplification` at most.

        It is Newton and Schulz's iteration. Stopping early leaves the faintest directions short
        of white, so that they do not blow up.
        """
        p = self.whitener
        c, step, product = (self.network.backend.zeros(*p.shape) for _ in range(3))
        h = states[:, :, : self.network.hidden + 1]
        _, rows, width = h.shape
        rounds, growth, shrinkage = whitening_rounds(amplification, width)

        def fit() -> None:
            ops.matmul(c, transposed(h), h, False)
            ops.scale(c, c, 1 / (rows * width), 0)  # no state is above 1, so no eigenvalue is
            ops.scale(p, c, 0, width**-0.5)
            for _ in range(rounds):
                ops.scale(step, c, -shrinkage, growth)
                ops.matmul(product, p, step, False)
                ops.scale(p, product, 1, 0)
                ops.matmul(product, c, step, False)
                ops.matmul(c, step, product, False)

        return self.network.backend.compile(noted(fit), self.network.kernels)
