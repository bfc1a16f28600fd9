"""How a reading becomes the hidden layer's input: one-hot symbols, vectors, or embedded windows."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hcp.backends import operations as ops
from hcp.backends.base import Backend
from hcp.backends.launches import Array
from hcp.backends.operations import SYMBOL, transposed


class Steps(NamedTuple):
    """What the forward pass leaves for the backward pass, with a row for each clone and step."""

    reading: Array  # what the clone read, and its target
    x: Array  # its input vector, unless that is one-hot
    previous: Array  # what it was fed back
    state: Array  # its new [h, 1, y]

    def rows(self, chosen: slice) -> "Steps":
        return Steps(*[array[:, chosen] for array in self])


class Input(ABC):
    window = 1  # symbols in a reading
    width = 1  # columns of x
    layers: Sequence[Array] = ()  # weights of its own

    @abstractmethod
    def drive(self, step: Steps, w_input: Array) -> tuple[Array, Array]:
        """The product x @ w_input, as a table and readings whose symbol is each clone's row."""

    @abstractmethod
    def gradient(self, out: Sequence[Array], dh: Array, steps: Steps, w_input: Array) -> None:
        """Fill the gradients of `w_input` and of `layers`."""


class OneHot(Input):
    """Symbols. The product of a one-hot vector and the weights is just a row of the weights."""

    def drive(self, step: Steps, w_input: Array) -> tuple[Array, Array]:
        return w_input, step.reading

    def gradient(self, out: Sequence[Array], dh: Array, steps: Steps, w_input: Array) -> None:
        ops.scatter(out[0], dh, steps.reading)


class Vectors(Input):
    """Real vectors, which the caller puts in x."""

    def __init__(self, backend: Backend, width: int) -> None:
        self.backend = backend
        self.width = width
        self._products: dict[int, tuple[Array, Array]] = {}  # by their number of rows

    def drive(self, step: Steps, w_input: Array) -> tuple[Array, Array]:
        runs, rows, _ = step.x.shape
        if rows not in self._products:
            readings = np.zeros((rows, SYMBOL + 1))
            readings[:, SYMBOL] = np.arange(rows)  # each clone has a row of its own
            table = self.backend.zeros(runs, rows, w_input.shape[2])
            self._products[rows] = table, self.backend.copy(readings, runs, np.int32)
        table, own_rows = self._products[rows]
        ops.matmul(table, step.x, w_input, False)
        return table, own_rows

    def gradient(self, out: Sequence[Array], dh: Array, steps: Steps, w_input: Array) -> None:
        ops.matmul(out[0], transposed(steps.x), dh, False)


class Rows(Vectors):
    """A window of a table's rows, side by side. The table is data, or embeddings if `learned`."""

    def __init__(self, backend: Backend, table: np.ndarray, window: int, learned: bool) -> None:
        super().__init__(backend, window * table.shape[1])
        self.table = backend.copy(table)
        self.window = window
        self.layers = [self.table] if learned else []

    def drive(self, step: Steps, w_input: Array) -> tuple[Array, Array]:
        ops.gather(step.x, self.table, step.reading)
        return super().drive(step, w_input)

    def gradient(self, out: Sequence[Array], dh: Array, steps: Steps, w_input: Array) -> None:
        super().gradient(out, dh, steps, w_input)
        if self.layers:
            dx = steps.x  # x is no longer needed, so its array is used again
            ops.matmul(dx, dh, transposed(w_input), False)
            ops.scatter(out[1], dx, steps.reading)
