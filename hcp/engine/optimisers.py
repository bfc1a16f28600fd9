"""Ways to turn a gradient into a change of weights. Each keeps its memory in `arrays`."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from hcp.backends.base import Array, Kernels
from hcp.engine.network import Network
from hcp.settings import Settings


class Optimiser(Protocol):
    arrays: list[Array]

    def update(self, k: Kernels, gradient: Sequence[Array]) -> None: ...


class Momentum:
    def __init__(self, network: Network, settings: Settings, rate: Array) -> None:
        self.layers = network.layers
        self.arrays = network.like_layers()
        self.rate, self.momentum = rate, settings.momentum

    def update(self, k: Kernels, gradient: Sequence[Array]) -> None:
        for w, g, v in zip(self.layers, gradient, self.arrays, strict=True):
            k.momentum(w, g, v, self.rate, self.momentum)


class Adam:
    def __init__(self, network: Network, settings: Settings, rate: Array) -> None:
        self.layers = network.layers
        self.means, self.squares = network.like_layers(), network.like_layers()
        self.count = network.backend.zeros(network.runs, 1, 1, np.int32)
        self.arrays = [*self.means, *self.squares, self.count]
        self.rate = rate

    def update(self, k: Kernels, gradient: Sequence[Array]) -> None:
        k.tick(self.count)
        for w, g, m, v in zip(self.layers, gradient, self.means, self.squares, strict=True):
            k.adam(w, g, m, v, self.count, self.rate)


class Clipped:
    """Limits the norm of the whole gradient before another optimiser uses it."""

    def __init__(self, network: Network, inner: Optimiser, limit: float) -> None:
        self.inner, self.arrays, self.limit = inner, inner.arrays, limit
        rows = sum(layer.shape[1] for layer in network.layers)
        self.sums = network.backend.zeros(network.runs, rows, 1)

    def update(self, k: Kernels, gradient: Sequence[Array]) -> None:
        first = 0
        for layer in gradient:
            k.squares(self.sums[:, first : first + layer.shape[1]], layer)
            first += layer.shape[1]
        for layer in gradient:
            k.clip(layer, self.sums, self.limit)
        self.inner.update(k, gradient)


def make_optimiser(network: Network, settings: Settings, rate: Array) -> Optimiser:
    plain = (Adam if settings.optimiser == "adam" else Momentum)(network, settings, rate)
    return Clipped(network, plain, settings.clip) if settings.clip else plain
