"""What each operation computes, as array code that runs on NumPy and on CuPy.

The CPU's and the GPU's kernels are accelerations of these, and are tested against them. The first
array is the output. A kernel may divide its rows among threads: no sum depends on the division.
"""

import numpy as np

from hcp.backends.launches import Array, operation

# A reading tells a clone what to do at one step. A tape has a reading for each position.
TARGET = 0  # what it should predict, or NO_TARGET
FRESH = 1  # whether its state is zeroed first
SYMBOL = 2  # what it reads; the other symbols of a window follow
NO_TARGET = -1

# An itinerary tells a clone what to do in one sweep.
# At step q, it reads position START + (PHASE + q) % PERIOD of the tape.
START, PERIOD, PHASE = 0, 1, 2
STOP = 3  # from this step on, it has no target
ZERO, ZERO_AGAIN = 4, 5  # before each of these steps, unless it is NEVER, its state is zeroed
NEVER = -1
ITINERARY_COLUMNS = 6

SAME = "rows columns"
ONE_A_ROW = "rows 1"
TABLE = "entries columns"
COUNTER = "int 1 1"
READING = "int rows fields>2"
WINDOW = "rows (fields-2)*columns"  # a table's row for each symbol of a reading


def transposed(array: Array) -> Array:
    return array.transpose(0, 2, 1)


def _runs(array: Array) -> Array:
    """An index that lets each run look up its own rows."""
    return np.arange(len(array), like=array)[:, None]


def _one_hot(numbers: Array, count: int) -> Array:
    return (numbers[:, :, None] == np.arange(count, like=numbers)).astype(np.float32)


def _where_target(reading: Array, values: Array) -> Array:
    return np.where(reading[:, :, TARGET, None] == NO_TARGET, 0, values)


def _bfloat16(values: Array) -> Array:
    """Rounded to the nearest number with eight significant bits, and a tie to the even one."""
    bits = values.astype(np.float32).view(np.uint32)
    rounded = (bits + 0x7FFF + (bits >> 16 & 1)) & 0xFFFF0000
    return np.where(np.isnan(values), values, rounded.view(np.float32))


def _share(shares: Array, done: Array) -> Array:
    """Each run's share for the present update, after those that are `done`."""
    return shares[_runs(done), 0, done[:, 0]][:, :, None]


# Reading and the forward pass


@operation(reading=READING, tape="int positions fields", itinerary="int rows 6", clock=COUNTER)
def read(reading: Array, tape: Array, itinerary: Array, clock: Array, /) -> None:
    """Each clone's reading at this step, as its itinerary says."""
    start, period, phase, stop, zero, zero_again = itinerary.transpose(2, 0, 1)
    q = clock[:, 0]
    reading[...] = tape[_runs(tape), start + (phase + q) % period]
    reading[:, :, TARGET] = np.where(q < stop, reading[:, :, TARGET], NO_TARGET)
    reading[:, :, FRESH] = (q == zero) | (q == zero_again)


@operation(out="rows columns>bias_column", state=SAME, reading=READING)
def carry(out: Array, state: Array, reading: Array, bias_column: int, /) -> None:
    """Copy each clone's state, or a zeroed one if its reading is fresh."""
    zeroed = np.arange(out.shape[2], like=out) == bias_column
    out[...] = np.where(reading[:, :, FRESH, None], zeroed, state)


@operation(out=SAME, a="rows inner T", b="inner columns T")
def matmul(out: Array, a: Array, b: Array, onto: bool, /) -> None:
    out[...] = out + a @ b if onto else a @ b


@operation(out=SAME, a="rows inner T", b="inner columns T")
def rounded_matmul(out: Array, a: Array, b: Array, onto: bool, /) -> None:
    product = _bfloat16(a) @ _bfloat16(b)
    out[...] = out + product if onto else product


@operation(x=WINDOW, table=TABLE, reading=READING)
def gather(x: Array, table: Array, reading: Array, /) -> None:
    """Put the table's rows for a reading's symbols side by side."""
    x[...] = table[_runs(table)[:, None], reading[:, :, SYMBOL:]].reshape(x.shape)


@operation(h=SAME, table=TABLE, reading=READING)
def sigmoid(h: Array, table: Array, reading: Array, offset: float, low: float, /) -> None:
    """Add the symbol's row of the table, and squash from `low` to 1. From -1, that is tanh."""
    span = 1 - low
    sums = h + table[_runs(table), reading[:, :, SYMBOL]]
    h[...] = low + span / (1 + np.exp(offset - span * sums))


@operation(y=SAME, losses=ONE_A_ROW, reading=READING)
def softmax(y: Array, losses: Array, reading: Array, /) -> None:
    """Turn sums into probabilities, and give each target's cross entropy."""
    sums = y - y.max(axis=2, keepdims=True)
    total = np.exp(sums).sum(axis=2, keepdims=True)
    at_target = (sums * _one_hot(reading[:, :, TARGET], y.shape[2])).sum(axis=2, keepdims=True)
    y[...] = np.exp(sums) / total
    losses[...] = _where_target(reading, np.log(total) - at_target)


@operation(losses=ONE_A_ROW, y=SAME, reading=READING, table=TABLE)
def squared(losses: Array, y: Array, reading: Array, table: Array, /) -> None:
    """The mean squared error of y, against the target's row of the table."""
    difference = y - table[_runs(table), reading[:, :, TARGET]]
    losses[...] = _where_target(reading, (difference**2).mean(axis=2, keepdims=True))


@operation(history="1 steps", losses=ONE_A_ROW, reading=READING, clock=COUNTER)
def average(history: Array, losses: Array, reading: Array, clock: Array, /) -> None:
    """Record the mean loss of the clones that have a target, and advance the clock."""
    count = (reading[:, :, TARGET, None] != NO_TARGET).sum(axis=1)
    history[_runs(clock), 0, clock[:, 0]] = losses.sum(axis=1) / np.maximum(count, 1)
    clock += 1


@operation(x=SAME, predicted="int rows steps", y=SAME, prompt="int 1 given", clock=COUNTER)
def choose(x: Array, predicted: Array, y: Array, prompt: Array, clock: Array, /) -> None:
    """Record the likeliest symbol, and choose the next input of a recall.

    That is the prompt while it lasts, and then the likeliest symbol in row 0 and y itself below.
    """
    rows = np.arange(x.shape[1], like=x)
    step = clock[:, 0]
    best = y.argmax(axis=2)
    predicted[_runs(x), rows, step] = best
    last = prompt.shape[2] - 1
    prompted = step < last
    symbol = np.where(prompted, prompt[_runs(x), 0, np.minimum(step + 1, last)], best)
    x[...] = np.where((prompted | (rows == 0))[:, :, None], _one_hot(symbol, x.shape[2]), y)


@operation(count=COUNTER)
def tick(count: Array, /) -> None:
    count += 1


# The backward pass


@operation(error=SAME, y=SAME, reading=READING, shares="1 steps", done=COUNTER)
def output_error(error: Array, y: Array, reading: Array, shares: Array, done: Array, /) -> None:
    wanted = _one_hot(reading[:, :, TARGET], y.shape[2])
    error[...] = _where_target(reading, (y - wanted) * _share(shares, done))


@operation(error=SAME, y=SAME, reading=READING, shares="1 steps", done=COUNTER, table=TABLE)
def squared_error(
    error: Array, y: Array, reading: Array, shares: Array, done: Array, table: Array, /
) -> None:
    slope = 2 * (y - table[_runs(table), reading[:, :, TARGET]]) / y.shape[2]
    error[...] = _where_target(reading, slope * _share(shares, done))


@operation(out=SAME, values=SAME)
def add(out: Array, values: Array, /) -> None:
    out += values


@operation(error=SAME, y=SAME, dy=SAME)
def softmax_back(error: Array, y: Array, dy: Array, /) -> None:
    error += y * (dy - (y * dy).sum(axis=2, keepdims=True))


@operation(dh=SAME, h=SAME)
def sigmoid_back(dh: Array, h: Array, low: float, /) -> None:
    dh *= (h - low) * (1 - h)


@operation(table=TABLE, x=WINDOW, reading=READING)
def scatter(table: Array, x: Array, reading: Array, /) -> None:
    """The transpose of `gather`. As a product, it is summed in a fixed order on a GPU too."""
    runs, entries, columns = table.shape
    chosen = _one_hot(reading[:, :, SYMBOL:].reshape(runs, -1), entries)
    table[...] = transposed(chosen) @ x.reshape(runs, -1, columns)


# The update


@operation(out=SAME, values=SAME)
def scale(out: Array, values: Array, factor: float, diagonal: float, /) -> None:
    """out = factor * values + diagonal * the identity matrix."""
    rows, columns = (np.arange(count, like=out) for count in out.shape[1:])
    out[...] = factor * values + diagonal * (rows[:, None] == columns).astype(np.float32)


@operation(sums=ONE_A_ROW, gradient=SAME)
def squares(sums: Array, gradient: Array, /) -> None:
    sums[...] = (gradient**2).sum(axis=2, keepdims=True)


@operation(gradient=SAME, sums="all_rows 1")
def clip(gradient: Array, sums: Array, limit: float, /) -> None:
    """Shrink a gradient whose norm, from the `squares` of all layers, is above the limit."""
    gradient *= limit / np.maximum(np.sqrt(sums.sum(axis=1, keepdims=True)), limit)


@operation(w=SAME, g=SAME, v=SAME, rate=ONE_A_ROW)
def momentum(w: Array, g: Array, v: Array, rate: Array, keep: float, /) -> None:
    v[...] = keep * v + rate * g
    w -= v


@operation(w=SAME, g=SAME, m=SAME, v=SAME, count=COUNTER, rate=ONE_A_ROW)
def adam(
    w: Array,
    g: Array,
    m: Array,
    v: Array,
    count: Array,
    rate: Array,
    forget1: float,
    forget2: float,
    epsilon: float,
    /,
) -> None:
    """Adam (Kingma and Ba 2015). A `forget` is 1 - beta, which keeps its precision in float32."""
    m += forget1 * (g - m)
    v += forget2 * (g * g - v)
    mean = m / (1 - (1 - forget1) ** count)
    square = v / (1 - (1 - forget2) ** count)
    w -= rate * mean / (np.sqrt(square) + epsilon)
