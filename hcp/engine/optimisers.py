"""Ways to turn a gradient into a change of weights."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from hcp.backends import operations as ops
from hcp.backends.launches import Array
from hcp.engine.network import Network
from hcp.settings import Settings


class Optimiser(ABC):
    """A subclass is all that a new one needs, besides its name among the setting's choices."""

    arrays: list[Array]  # its memory, which a checkpoint keeps

    def __init__(self, network: Network, settings: Settings) -> None:
        self.network, self.settings = network, settings
        rows = np.cumsum([0, *(layer.shape[1] for layer in network.layers)])
        self.rows = list(map(slice, rows, rows[1:]))  # of each layer, in the two arrays below
        self.rates = network.backend.zeros(network.runs, rows[-1], 1)
        self.squared_norms = network.backend.zeros(network.runs, rows[-1], 1)
        self.set_rate(settings.learning_rate)

    def set_rate(self, rate: float, recurrent: Any = 1, output: Any = 1) -> None:
        """Factors for the weights from each hidden unit: to the hidden and the output layer."""
        rates, hidden = np.full(self.rates.shape[1], rate), self.network.hidden
        for first, factors in ((self.network.inputs, recurrent), (self.rows[1].start, output)):
            rates[first : first + hidden] *= factors
        self.network.backend.write(self.rates, rates[:, None])

    def update(self, gradient: Sequence[Array]) -> None:
        if self.settings.clip:
            for layer, rows in zip(gradient, self.rows, strict=True):
                ops.squares(self.squared_norms[:, rows], layer)
            for layer in gradient:
                ops.clip(layer, self.squared_norms, self.settings.clip)
        self.move(gradient, [self.rates[:, rows] for rows in self.rows])

    @abstractmethod
    def move(self, gradient: Sequence[Array], rates: Sequence[Array]) -> None: ...


class Momentum(Optimiser):
    def __init__(self, network: Network, settings: Settings) -> None:
        super().__init__(network, settings)
        self.arrays = network.like_layers()

    def move(self, gradient: Sequence[Array], rates: Sequence[Array]) -> None:
        for w, g, v, rate in zip(self.network.layers, gradient, self.arrays, rates, strict=True):
            ops.momentum(w, g, v, rate, self.settings.momentum)


class Adam(Optimiser):
    CONSTANTS = 0.1, 0.001, 1e-8  # 1 - beta1, 1 - beta2, epsilon

    def __init__(self, network: Network, settings: Settings) -> None:
        super().__init__(network, settings)
        self.means, self.squares = network.like_layers(), network.like_layers()
        self.count = network.backend.zeros(network.runs, 1, 1, np.int32)
        self.arrays = [*self.means, *self.squares, self.count]

    def move(self, gradient: Sequence[Array], rates: Sequence[Array]) -> None:
        ops.tick(self.count)
        layers = zip(self.network.layers, gradient, self.means, self.squares, rates, strict=True)
        for w, g, m, v, rate in layers:
            ops.adam(w, g, m, v, self.count, rate, *self.CONSTANTS)


def optimiser_for(network: Network, settings: Settings) -> Optimiser:
    by_name = {kind.__name__.lower(): kind for kind in Optimiser.__subclasses__()}
    return by_name[settings.optimiser](network, settings)
