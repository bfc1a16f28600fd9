"""What the output means, and its loss.

A label for a whole sequence needs no head of its own: it is the target at every step.
"""

from typing import Protocol

from hcp.backends import operations as ops
from hcp.backends.launches import Array


class Head(Protocol):
    def forward(self, y: Array, losses: Array, reading: Array) -> None:
        """Turn the output layer's sums into y, and give each clone's loss."""

    def error(self, out: Array, y: Array, reading: Array, shares: Array, clock: Array) -> None:
        """Fill `out` with the gradient of the mean loss by the output layer's sums."""

    def backward(self, error: Array, y: Array, dy: Array) -> None:
        """Add to `error` what `dy`, the gradient by the y that is fed back, makes of it."""


class Softmax:
    """A target is a symbol or a label, and the loss is the cross entropy."""

    def forward(self, y: Array, losses: Array, reading: Array) -> None:
        ops.softmax(y, losses, reading)

    def error(self, out: Array, y: Array, reading: Array, shares: Array, clock: Array) -> None:
        ops.output_error(out, y, reading, shares, clock)

    def backward(self, error: Array, y: Array, dy: Array) -> None:
        ops.softmax_back(error, y, dy)


class Squared:
    """A target is a row of a table, and the loss is the mean squared error."""

    def __init__(self, table: Array) -> None:
        self.table = table

    def forward(self, y: Array, losses: Array, reading: Array) -> None:
        ops.squared(losses, y, reading, self.table)

    def error(self, out: Array, y: Array, reading: Array, shares: Array, clock: Array) -> None:
        ops.squared_error(out, y, reading, shares, clock, self.table)

    def backward(self, error: Array, y: Array, dy: Array) -> None:
        ops.add(error, dy)
