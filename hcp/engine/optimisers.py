"""Ways to turn a gradient into a change of weights. `docs/extending.md` shows how to add one."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from hcp.backends import operations as ops
from hcp.backends.launches import Array
from hcp.backends.launches import operation as operation  # for a new optimiser's update
from hcp.engine.network import Network
from hcp.settings import Settings

# Every subclass of `Optimiser`, by its name in lower case, which is how the setting names it.
OPTIMISERS: dict[str, type["Optimiser"]] = {}


class Optimiser(ABC):
    """What all optimisers share: clipping, and a learning rate for each row of weights."""

    def __init_subclass__(cls) -> None:
        OPTIMISERS[cls.__name__.lower()] = cls

    def __init__(self, network: Network, settings: Settings) -> None:
        self.network = network
        self.settings = settings
        self.arrays: list[Array] = []  # what lasts between updates, which a checkpoint keeps
        edges = np.cumsum([0, *(layer.shape[1] for layer in network.layers)])
        # Each layer's rows in the two arrays below.
        self.rows = [slice(start, stop) for start, stop in itertools.pairwise(edges)]
        self.rates = network.backend.zeros(network.runs, edges[-1], 1)
        self.squared_norms = network.backend.zeros(network.runs, edges[-1], 1)
        self.set_rate(settings.learning_rate)

    def set_rate(
        self, rate: float, recurrent: float | np.ndarray = 1, output: float | np.ndarray = 1
    ) -> None:
        """Set the learning rate, with factors for the weights that leave the hidden units.

        `recurrent` is for those to the hidden layer, and `output` for those to the output layer.
        Each is a number, or a number for each hidden unit.
        """
        rates = np.full(self.rates.shape[1], rate, float)
        from_state = rates[self.rows[0]][self.network.inputs :]
        from_state[self.network.h] *= recurrent * self.settings.recurrent_rate
        from_state[self.network.y] *= self.settings.recurrent_rate
        rates[self.rows[1]][self.network.h] *= output
        self.network.backend.write(self.rates, rates[:, None])

    def update(self, gradient: Sequence[Array]) -> None:
        if self.settings.clip:
            for layer, rows in zip(gradient, self.rows, strict=True):
                ops.squares(self.squared_norms[:, rows], layer)
            for layer in gradient:
                ops.clip(layer, self.squared_norms, self.settings.clip)
        self.move(gradient, [self.rates[:, rows] for rows in self.rows])

    @abstractmethod
    def move(self, gradient: Sequence[Array], rates: Sequence[Array]) -> None:
        """Call the operations that change `network.layers`. Both lists have an array a layer."""


def optimiser_for(network: Network, settings: Settings) -> Optimiser:
    return OPTIMISERS[settings.optimiser](network, settings)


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
        self.means = network.like_layers()
        self.squares = network.like_layers()
        self.count = network.backend.zeros(network.runs, 1, 1, np.int32)
        self.arrays = [*self.means, *self.squares, self.count]

    def move(self, gradient: Sequence[Array], rates: Sequence[Array]) -> None:
        ops.tick(self.count)
        layers = zip(self.network.layers, gradient, self.means, self.squares, rates, strict=True)
        for w, g, m, v, rate in layers:
            ops.adam(w, g, m, v, self.count, rate, *self.CONSTANTS)
