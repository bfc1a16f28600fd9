"""What the output means, and its loss.

A label for a whole sequence needs no head of its own: it is the target at every step.
"""

from typing import Protocol

import numpy as np

from hcp.backends.base import Array, Backend, Kernels


class Head(Protocol):
    def forward(self, k: Kernels, y: Array, losses: Array, cue: Array) -> None:
        """Turn the output layer's sums into y, and give each clone's loss."""

    def error(
        self, k: Kernels, out: Array, y: Array, cue: Array, shares: Array, clock: Array
    ) -> None:
        """The gradient of the mean loss with respect to those sums."""

    def backward(self, k: Kernels, error: Array, y: Array, dy: Array) -> None:
        """Add what arrives through y's feedback."""


class Softmax:
    """A target is a symbol or a label, and the loss is the cross entropy."""

    def forward(self, k: Kernels, y: Array, losses: Array, cue: Array) -> None:
        k.softmax(y, losses, cue)

    def error(
        self, k: Kernels, out: Array, y: Array, cue: Array, shares: Array, clock: Array
    ) -> None:
        k.output_error(out, y, cue, shares, clock)

    def backward(self, k: Kernels, error: Array, y: Array, dy: Array) -> None:
        k.softmax_back(error, y, dy)


class Squared:
    """A target is a row of a table, and the loss is the mean squared error."""

    def __init__(self, backend: Backend, table: np.ndarray) -> None:
        self.table = backend.zeros(1, *table.shape)
        backend.write(self.table, table)

    def forward(self, k: Kernels, y: Array, losses: Array, cue: Array) -> None:
        k.squared(losses, y, cue, self.table)

    def error(
        self, k: Kernels, out: Array, y: Array, cue: Array, shares: Array, clock: Array
    ) -> None:
        k.squared_error(out, y, cue, shares, clock, self.table)

    def backward(self, k: Kernels, error: Array, y: Array, dy: Array) -> None:
        k.add(error, dy)
