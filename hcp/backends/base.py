"""What the engine asks of a device: arrays, and a list of kernel launches that it can replay.

The engine describes a step once, by calling `Kernels`, which only takes notes. A backend compiles
the notes into a `Program` that repeats the step without returning to Python.

Every array is [run, row, column], float32 or int32. Runs never interact. A kernel's first array
is its output, and a backend may divide that array's rows among threads in any way: no sum depends
on the division.
"""

from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np

Array: TypeAlias = Any  # a NumPy or a CuPy array, as the backend made it
Program: TypeAlias = Callable[[int], None]  # runs the launches this many times

# The columns of a cue, which tells a clone what to do at one step. A window has more symbols.
TARGET, FRESH, SYMBOL = range(3)
NO_TARGET = -1
# The columns of an itinerary, which tells a clone what to do in one sweep.
START, PERIOD, PHASE, STOP, ZERO, ZERO_AGAIN = range(6)

Op = IntEnum(
    "Op",
    "read carry gather matmul sigmoid softmax squared average output_error squared_error "
    "softmax_back add sigmoid_back scatter squares clip momentum adam tick choose",
)


class Launch(NamedTuple):
    op: Op
    arrays: tuple[Array, ...]
    scalars: tuple[float, ...]


class Backend(Protocol):
    kind: str  # "cpu" or "gpu"
    description: str
    versions: str

    def zeros(self, runs: int, rows: int, columns: int, dtype: type = np.float32) -> Array: ...

    def write(self, array: Array, values: Any) -> None:
        """Copy host values, broadcast to the array's shape, into the array."""

    def read(self, array: Array) -> np.ndarray:
        """A host copy, made after all earlier work has finished."""

    def memory(self) -> int:
        """Bytes available for arrays."""

    def compile(self, launches: Sequence[Launch]) -> Program: ...


def transposed(array: Array) -> Array:
    return array.transpose(0, 2, 1)


class Kernels:
    """Notes down kernel launches. Each docstring is the contract that both backends meet."""

    def __init__(self) -> None:
        self.launches: list[Launch] = []

    def _launch(self, op: Op, *arrays: Array, scalars: tuple[float, ...] = ()) -> None:
        self.launches.append(Launch(op, arrays, scalars))

    def read(self, cue: Array, tape: Array, itinerary: Array, clock: Array) -> None:
        """cue = tape[start + (phase + clock) % period], by each clone's itinerary.

        The clone is fresh at the steps `zero` and `zero_again`, and has no target from `stop` on.
        """
        self._launch(Op.read, cue, tape, itinerary, clock)

    def carry(self, out: Array, state: Array, cue: Array, bias_column: int) -> None:
        """out = state, but a fresh clone's row is zero apart from a 1 in the bias column."""
        self._launch(Op.carry, out, state, cue, scalars=(bias_column,))

    def matmul(self, out: Array, a: Array, b: Array, add: bool = False) -> None:
        """out = a @ b, or out += a @ b. Either `a` or `b` may be transposed."""
        self._launch(Op.matmul, out, a, b, scalars=(add,))

    def gather(self, x: Array, table: Array, cue: Array) -> None:
        """x = the rows of the table that the cue's symbols name, side by side."""
        self._launch(Op.gather, x, table, cue)

    def sigmoid(self, h: Array, table: Array, cue: Array, offset: float, low: float = 0) -> None:
        """h = low + span * sigmoid(span * (h + table[symbol]) - offset), where span = 1 - low.

        With low = -1 and no offset, that is tanh.
        """
        self._launch(Op.sigmoid, h, table, cue, scalars=(offset, low))

    def squared(self, losses: Array, y: Array, cue: Array, table: Array) -> None:
        """losses = mean((y - table[target])^2), or 0 where there is no target."""
        self._launch(Op.squared, losses, y, cue, table)

    def squared_error(
        self, error: Array, y: Array, cue: Array, share: Array, clock: Array, table: Array
    ) -> None:
        """As `output_error`, for the loss of `squared`."""
        self._launch(Op.squared_error, error, y, cue, share, clock, table)

    def add(self, out: Array, values: Array) -> None:
        """out += values."""
        self._launch(Op.add, out, values)

    def softmax(self, y: Array, losses: Array, cue: Array) -> None:
        """y = softmax(y), and losses = -log(y[target]), or 0 where there is no target."""
        self._launch(Op.softmax, y, losses, cue)

    def average(self, history: Array, losses: Array, cue: Array, clock: Array) -> None:
        """history[0, clock] = the mean loss of the clones that have a target. Then clock += 1."""
        self._launch(Op.average, history, losses, cue, clock)

    def output_error(self, error: Array, y: Array, cue: Array, share: Array, clock: Array) -> None:
        """error = (y - one_hot(target)) * share[0, clock - 1], or 0 where there is no target."""
        self._launch(Op.output_error, error, y, cue, share, clock)

    def softmax_back(self, error: Array, y: Array, dy: Array) -> None:
        """error += y * (dy - sum(y * dy))."""
        self._launch(Op.softmax_back, error, y, dy)

    def sigmoid_back(self, dh: Array, h: Array, low: float = 0) -> None:
        """dh *= (h - low) * (1 - h)."""
        self._launch(Op.sigmoid_back, dh, h, scalars=(low,))

    def scatter(self, table: Array, x: Array, cue: Array) -> None:
        """The transpose of `gather`: each row of the table is the sum of its pieces of x."""
        self._launch(Op.scatter, table, x, cue)

    def squares(self, sums: Array, gradient: Array) -> None:
        """sums[row, 0] = the sum of the squares of gradient[row]."""
        self._launch(Op.squares, sums, gradient)

    def clip(self, gradient: Array, sums: Array, limit: float) -> None:
        """gradient *= min(1, limit / sqrt(sum(sums)))."""
        self._launch(Op.clip, gradient, sums, scalars=(limit,))

    def momentum(self, w: Array, g: Array, v: Array, rate: Array, momentum: float) -> None:
        """v = momentum * v + rate * g, then w -= v. Each row has its own rate."""
        self._launch(Op.momentum, w, g, v, rate, scalars=(momentum,))

    def adam(self, w: Array, g: Array, m: Array, v: Array, count: Array, rate: Array) -> None:
        """Update number `count` of Adam (Kingma and Ba 2015), with that paper's constants."""
        forget1, forget2, epsilon = 0.1, 0.001, 1e-8  # 1 - beta keeps its precision in float32
        self._launch(Op.adam, w, g, m, v, count, rate, scalars=(forget1, forget2, epsilon))

    def tick(self, count: Array) -> None:
        """count += 1."""
        self._launch(Op.tick, count)

    def choose(self, x: Array, predicted: Array, y: Array, prompt: Array, clock: Array) -> None:
        """predicted[row, clock] = argmax(y[row]), and x becomes the next input.

        That is the one-hot of prompt[0, clock + 1] while the prompt lasts. Afterwards it is the
        one-hot of the prediction in row 0 (`argmax` feedback) and y itself in row 1 (`soft`).
        """
        self._launch(Op.choose, x, predicted, y, prompt, clock)
