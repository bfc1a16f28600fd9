"""How a cue becomes the hidden layer's input: one-hot symbols, vectors, or embedded windows."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from hcp.backends.base import SYMBOL, Array, Backend, Kernels, transposed


class Steps(NamedTuple):
    """What the forward pass leaves for the backward pass, with a row for each clone and step."""

    cue: Array
    x: Array
    previous: Array
    state: Array

    def rows(self, chosen: slice) -> "Steps":
        return Steps(*(array[:, chosen] for array in self))


class Input(Protocol):
    window: int  # symbols in a cue
    width: int  # columns of x
    layers: list[Array]  # weights of its own

    def drive(self, k: Kernels, step: Steps, w_input: Array) -> tuple[Array, Array]:
        """A table, and cues whose symbol is the row that each clone adds to its hidden layer."""

    def gradient(
        self, k: Kernels, out: Sequence[Array], dh: Array, steps: Steps, w_input: Array
    ) -> None:
        """Fill the gradients of `w_input` and of `layers`."""


class OneHot:
    """The product of a one-hot vector and the weights is just a row of the weights."""

    def __init__(self) -> None:
        self.window, self.width = 1, 1
        self.layers: list[Array] = []

    def drive(self, k: Kernels, step: Steps, w_input: Array) -> tuple[Array, Array]:
        return w_input, step.cue

    def gradient(
        self, k: Kernels, out: Sequence[Array], dh: Array, steps: Steps, w_input: Array
    ) -> None:
        k.scatter(out[0], dh, steps.cue)


class Vectors:
    """Real vectors, which the caller puts in x."""

    def __init__(self, backend: Backend, runs: int, width: int, window: int = 1) -> None:
        self.backend, self.runs, self.width, self.window = backend, runs, width, window
        self.layers: list[Array] = []
        self._scratch: dict[int, tuple[Array, Array]] = {}

    def drive(self, k: Kernels, step: Steps, w_input: Array) -> tuple[Array, Array]:
        rows = step.x.shape[1]
        if rows not in self._scratch:
            own_row = self.backend.zeros(self.runs, rows, SYMBOL + 1, np.int32)
            self.backend.write(own_row, np.arange(rows)[:, None])
            self._scratch[rows] = self.backend.zeros(self.runs, rows, w_input.shape[2]), own_row
        k.matmul(self._scratch[rows][0], step.x, w_input)
        return self._scratch[rows]

    def gradient(
        self, k: Kernels, out: Sequence[Array], dh: Array, steps: Steps, w_input: Array
    ) -> None:
        k.matmul(out[0], transposed(steps.x), dh)


class Rows(Vectors):
    """A window of a table's rows, side by side. The table is data, or embeddings if `learned`."""

    def __init__(self, backend: Backend, table: np.ndarray, window: int, learned: bool) -> None:
        super().__init__(backend, 1, window * table.shape[1], window)
        self.table = backend.zeros(1, *table.shape)
        backend.write(self.table, table)
        self.layers = [self.table] if learned else []

    def drive(self, k: Kernels, step: Steps, w_input: Array) -> tuple[Array, Array]:
        k.gather(step.x, self.table, step.cue)
        return super().drive(k, step, w_input)

    def gradient(
        self, k: Kernels, out: Sequence[Array], dh: Array, steps: Steps, w_input: Array
    ) -> None:
        super().gradient(k, out, dh, steps, w_input)
        for g_table in out[1:]:
            k.matmul(steps.x, dh, transposed(w_input))  # x has served, and takes its own gradient
            k.scatter(g_table, steps.x, steps.cue)
