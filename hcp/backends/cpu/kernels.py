"""The CPU's kernels, each over some rows of its output. `operations` defines what they do."""

import math

import numpy as np

from hcp.backends.cpu.bfloat import folded, paired
from hcp.backends.cpu.simd import (
    LANES,
    Matrix,
    Vector,
    at_least,
    columns_of,
    compiled,
    exp,
    fma,
    get,
    get_or,
    inlined,
    largest,
    put,
    real,
    sqrt,
    total,
    whole,
    zeros,
)
from hcp.backends.operations import (
    FRESH,
    NO_TARGET,
    PERIOD,
    PHASE,
    START,
    STOP,
    SYMBOL,
    TARGET,
    ZERO,
    ZERO_AGAIN,
)


@compiled
def read(rows: range, reading: Matrix, tape: Matrix, itinerary: Matrix, clock: Matrix) -> None:
    step = whole(clock, 0, 0)[0]
    for n in rows:
        travelled = whole(itinerary, n, PHASE)[0] + step
        place = whole(itinerary, n, START)[0] + travelled % whole(itinerary, n, PERIOD)[0]
        for j in range(reading.columns):
            whole(reading, n, j)[0] = whole(tape, place, j)[0]
        if step >= whole(itinerary, n, STOP)[0]:
            whole(reading, n, TARGET)[0] = NO_TARGET
        zero, again = whole(itinerary, n, ZERO)[0], whole(itinerary, n, ZERO_AGAIN)[0]
        whole(reading, n, FRESH)[0] = (step == zero) | (step == again)


@compiled
def carry(rows: range, out: Matrix, state: Matrix, reading: Matrix, bias_column: int) -> None:
    for n in rows:
        fresh = whole(reading, n, FRESH)[0]
        for j in range(0, out.columns, LANES):
            put(out, n, j, zeros(LANES) if fresh else get(state, n, j))
        if fresh:
            real(out, n, bias_column)[0] = 1


@compiled
def gather(rows: range, x: Matrix, table: Matrix, reading: Matrix) -> None:
    for slot in range(x.columns // table.columns):
        piece = columns_of(x, slot * table.columns, table.columns)
        for n in rows:
            symbol = whole(reading, n, SYMBOL + slot)[0]
            for j in range(0, table.columns, LANES):
                put(piece, n, j, get(table, symbol, j))


@compiled
def pair_rows(rows: range, out: Matrix, values: Matrix) -> None:
    """Rows 2n and 2n + 1 become row n. The last may have no partner."""
    for n in rows:
        has_partner = 2 * n + 1 < values.rows
        for j in range(0, out.columns, LANES):
            high = get(values, 2 * n + 1, j) if has_partner else zeros(LANES)
            put(out, n, j, paired(get(values, 2 * n, j), high))


@compiled
def pair_columns(rows: range, out: Matrix, values: Matrix) -> None:
    """Columns 2j and 2j + 1 become column j."""
    for n in rows:
        for j in range(0, out.columns, LANES):
            put(out, n, j, folded(get(values, n, 2 * j), get(values, n, 2 * j + LANES)))


@inlined
def _sigmoid_at(
    h: Matrix, table: Matrix, n: int, symbol: int, j: int, offset: float, low: float, zero: Vector
) -> None:
    span = 1 - low
    exponent = fma(get_or(h, n, j, zero) + get_or(table, symbol, j, zero), -span, offset)
    put(h, n, j, span / (1.0 + exp(exponent)) + low)


@compiled
def sigmoid(
    rows: range, h: Matrix, table: Matrix, reading: Matrix, offset: float, low: float
) -> None:
    wide = h.columns - h.columns % 64  # four vectors at once overlap their long dependencies
    for n in rows:
        symbol = whole(reading, n, SYMBOL)[0]
        for j in range(0, wide, 64):
            _sigmoid_at(h, table, n, symbol, j, offset, low, zeros(64))
        for j in range(wide, h.columns, LANES):
            _sigmoid_at(h, table, n, symbol, j, offset, low, zeros(LANES))


@compiled
def squared(rows: range, losses: Matrix, y: Matrix, reading: Matrix, table: Matrix) -> None:
    for n in rows:
        target = whole(reading, n, TARGET)[0]
        sums = zeros(LANES)
        if target != NO_TARGET:
            for j in range(0, y.columns, LANES):
                difference = get(y, n, j) - get(table, target, j)
                sums = fma(difference, difference, sums)
        real(losses, n, 0)[0] = total(sums) / y.columns


@compiled
def squared_error(
    rows: range,
    error: Matrix,
    y: Matrix,
    reading: Matrix,
    share: Matrix,
    done: Matrix,
    table: Matrix,
) -> None:
    scale = 2 * real(share, 0, whole(done, 0, 0)[0])[0] / y.columns
    for n in rows:
        target = whole(reading, n, TARGET)[0]
        for j in range(0, y.columns, LANES):
            if target == NO_TARGET:
                put(error, n, j, zeros(LANES))
            else:
                put(error, n, j, (get(y, n, j) - get(table, target, j)) * scale)


@compiled
def add(rows: range, out: Matrix, values: Matrix) -> None:
    for n in rows:
        for j in range(0, out.columns, LANES):
            put(out, n, j, get(out, n, j) + get(values, n, j))


@compiled
def softmax(rows: range, y: Matrix, losses: Matrix, reading: Matrix) -> None:
    # Each pass covers all rows, so that the processor can overlap the rows' long dependencies.
    # Between the passes, `losses` holds each row's peak, and then the peak less the target's sum.
    nothing = zeros(LANES) - np.inf
    for n in rows:
        peaks = nothing
        for j in range(0, y.columns, LANES):
            peaks = at_least(get_or(y, n, j, nothing), peaks)
        real(losses, n, 0)[0] = largest(peaks)
    for n in rows:
        peak = real(losses, n, 0)[0]
        real(losses, n, 0)[0] = peak - real(y, n, max(whole(reading, n, TARGET)[0], 0))[0]
        for j in range(0, y.columns, LANES):
            put(y, n, j, exp(get(y, n, j) - peak))
    for n in rows:
        sums = zeros(LANES)
        for j in range(0, y.columns, LANES):
            sums = sums + get(y, n, j)
        normaliser = total(sums)
        for j in range(0, y.columns, LANES):
            put(y, n, j, get(y, n, j) / normaliser)
        loss = real(losses, n, 0)[0] + math.log(normaliser)
        real(losses, n, 0)[0] = 0 if whole(reading, n, TARGET)[0] == NO_TARGET else loss


@compiled
def average(rows: range, history: Matrix, losses: Matrix, reading: Matrix, clock: Matrix) -> None:
    for row in rows:
        summed = 0.0
        count = 0
        for n in range(losses.rows):
            summed += real(losses, n, 0)[0]
            count += whole(reading, n, TARGET)[0] != NO_TARGET
        real(history, row, whole(clock, 0, 0)[0])[0] = summed / max(count, 1)
        whole(clock, 0, 0)[0] += 1


@compiled
def output_error(
    rows: range, error: Matrix, y: Matrix, reading: Matrix, share: Matrix, done: Matrix
) -> None:
    scale = real(share, 0, whole(done, 0, 0)[0])[0]
    for n in rows:
        target = whole(reading, n, TARGET)[0]
        for j in range(0, y.columns, LANES):
            put(error, n, j, zeros(LANES) if target == NO_TARGET else get(y, n, j) * scale)
        if target != NO_TARGET:
            real(error, n, target)[0] = (real(y, n, target)[0] - np.float32(1)) * scale


@compiled
def softmax_back(rows: range, error: Matrix, y: Matrix, dy: Matrix) -> None:
    for n in rows:
        dots = zeros(LANES)
        for j in range(0, y.columns, LANES):
            dots = fma(get(y, n, j), get(dy, n, j), dots)
        dot = total(dots)
        for j in range(0, y.columns, LANES):
            put(error, n, j, fma(get(y, n, j), get(dy, n, j) - dot, get(error, n, j)))


@compiled
def sigmoid_back(rows: range, dh: Matrix, h: Matrix, low: float) -> None:
    for n in rows:
        for j in range(0, h.columns, LANES):
            value = get(h, n, j)
            put(dh, n, j, get(dh, n, j) * (value - low) * (1.0 - value))


@compiled
def scatter(rows: range, table: Matrix, x: Matrix, reading: Matrix) -> None:
    for symbol in rows:
        for j in range(0, table.columns, LANES):
            put(table, symbol, j, zeros(LANES))
    for slot in range(x.columns // table.columns):
        piece = columns_of(x, slot * table.columns, table.columns)
        for n in range(x.rows):
            symbol = whole(reading, n, SYMBOL + slot)[0]
            if rows.start <= symbol < rows.stop:
                for j in range(0, table.columns, LANES):
                    put(table, symbol, j, get(table, symbol, j) + get(piece, n, j))


@compiled
def scale(rows: range, out: Matrix, values: Matrix, factor: float, diagonal: float) -> None:
    for row in rows:
        for j in range(0, out.columns, LANES):
            put(out, row, j, get(values, row, j) * factor)
        if row < out.columns:
            real(out, row, row)[0] += diagonal


@compiled
def squares(rows: range, sums: Matrix, gradient: Matrix) -> None:
    for row in rows:
        lanes = zeros(LANES)
        for j in range(0, gradient.columns, LANES):
            lanes = fma(get(gradient, row, j), get(gradient, row, j), lanes)
        real(sums, row, 0)[0] = total(lanes)


@compiled
def clip(rows: range, gradient: Matrix, sums: Matrix, limit: float) -> None:
    summed = 0.0
    for row in range(sums.rows):
        summed += real(sums, row, 0)[0]
    if summed > limit * limit:
        scale = limit / math.sqrt(summed)
        for row in rows:
            for j in range(0, gradient.columns, LANES):
                put(gradient, row, j, get(gradient, row, j) * scale)


@compiled
def momentum(rows: range, w: Matrix, g: Matrix, v: Matrix, rates: Matrix, keep: float) -> None:
    for row in rows:
        rate = real(rates, row, 0)[0]
        for j in range(0, w.columns, LANES):
            velocity = fma(get(g, row, j), rate, get(v, row, j) * keep)
            put(v, row, j, velocity)
            put(w, row, j, get(w, row, j) - velocity)


@compiled
def adam(
    rows: range,
    w: Matrix,
    g: Matrix,
    m: Matrix,
    v: Matrix,
    count: Matrix,
    rates: Matrix,
    forget1: float,
    forget2: float,
    epsilon: float,
) -> None:
    beta1, beta2 = 1 - forget1, 1 - forget2
    updates = float(whole(count, 0, 0)[0])
    mean_bias = 1 - beta1**updates
    square_correction = 1 / (1 - beta2**updates)
    for row in rows:
        step = real(rates, row, 0)[0] / mean_bias
        for j in range(0, w.columns, LANES):
            gradient = get(g, row, j)
            mean = fma(gradient, forget1, get(m, row, j) * beta1)
            square = fma(gradient * gradient, forget2, get(v, row, j) * beta2)
            put(m, row, j, mean)
            put(v, row, j, square)
            deviation = sqrt(square * square_correction)
            put(w, row, j, get(w, row, j) - mean * step / (deviation + epsilon))


@compiled
def tick(rows: range, count: Matrix) -> None:
    for row in rows:
        whole(count, row, 0)[0] += 1


@compiled
def choose(
    rows: range, x: Matrix, predicted: Matrix, y: Matrix, prompt: Matrix, clock: Matrix
) -> None:
    step = whole(clock, 0, 0)[0]
    prompted = step + 1 < prompt.columns
    for row in rows:
        best = 0
        for j in range(y.columns):
            if real(y, row, j)[0] > real(y, row, best)[0]:
                best = j
        whole(predicted, row, step)[0] = best
        symbol = whole(prompt, 0, step + 1)[0] if prompted else best
        for j in range(y.columns):
            real(x, row, j)[0] = j == symbol if prompted or row == 0 else real(y, row, j)[0]
