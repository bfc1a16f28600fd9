// What ../operations.py defines, in CUDA, for some rows of the first array. See views.cu.

enum { TARGET, FRESH, SYMBOL, NO_TARGET = -1 };
enum { START, PERIOD, PHASE, STOP, ZERO, ZERO_AGAIN };

OPERATION hcp_read(Rows rows, Out<int> reading, Any<int> tape, In<int> itinerary, Any<int> clock) {
    const int step = clock(0, 0);
    for (int n = threadIdx.x; n < (rows.end - rows.first) * reading.columns; n += THREADS) {
        const int row = rows.first + n / reading.columns, j = n % reading.columns;
        const int* own = &itinerary(row, 0);
        int value = tape(own[START] + (own[PHASE] + step) % own[PERIOD], j);
        if (j == TARGET && step >= own[STOP]) value = NO_TARGET;
        reading(row, j) = j == FRESH ? step == own[ZERO] || step == own[ZERO_AGAIN] : value;
    }
}

OPERATION hcp_carry(Rows rows, Out<float> out, In<float> state, In<int> reading, float bias_column) {
    fill(rows, out, [&](int row, int j) {
        const float kept = state(row, j);
        return reading(row, FRESH) ? float(j == int(bias_column)) : kept;
    });
}

// To bfloat16: the nearest number with eight significant bits, and a tie to the even one.
OPERATION hcp_round(Rows rows, Out<unsigned short> out, In<float> values) {
    fill(rows, out, [&](int row, int j) {
        const float value = values(row, j);
        const unsigned bits = __float_as_uint(value);
        return value != value ? 0x7FC0 : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
    });
}

OPERATION hcp_gather(Rows rows, Out<float> x, Any<float> table, In<int> reading) {
    fill(rows, x, [&](int row, int j) {
        return table(reading(row, SYMBOL + j / table.columns), j % table.columns);
    });
}

OPERATION hcp_sigmoid(Rows rows, Out<float> h, Any<float> table, In<int> reading, float offset, float low) {
    const float span = 1 - low;
    fill(rows, h, [&](int row, int j) {
        return low + span / (1 + expf(offset - span * (h(row, j) + table(reading(row, SYMBOL), j))));
    });
}

OPERATION hcp_softmax(Rows rows, Out<float> y, Out<float> losses, In<int> reading) {
    FOR_ROWS {
        const int target = reading(row, TARGET);
        float peak = -3.4e38f, sum = 0;
        FOR_LANES(j, y.columns) peak = fmaxf(peak, y(row, j));
        peak = warp_max(peak);
        FOR_LANES(j, y.columns) sum += expf(y(row, j) - peak);
        sum = warp_sum(sum);
        if (target == NO_TARGET && LANE == 0) losses(row, 0) = 0;
        FOR_LANES(j, y.columns) {
            const float below = y(row, j) - peak;
            if (j == target) losses(row, 0) = logf(sum) - below;
            y(row, j) = expf(below) / sum;
        }
    }
}

OPERATION hcp_squared(Rows rows, Out<float> losses, In<float> y, In<int> reading, Any<float> table) {
    FOR_ROWS {
        const int target = reading(row, TARGET);
        float sum = 0;
        if (target != NO_TARGET) FOR_LANES(j, y.columns) {
            const float difference = y(row, j) - table(target, j);
            sum += difference * difference;
        }
        sum = warp_sum(sum);
        if (LANE == 0) losses(row, 0) = sum / y.columns;
    }
}

OPERATION hcp_average(Rows rows, Out<float> history, Any<float> losses, Any<int> reading, Out<int> clock) {
    double* sums = reinterpret_cast<double*>(shared->work);
    double* counts = sums + WARPS;
    double sum = 0, count = 0;
    for (int n = threadIdx.x; n < losses.rows; n += THREADS) {
        sum += losses(n, 0);
        count += reading(n, TARGET) != NO_TARGET;
    }
    sum = warp_sum(sum), count = warp_sum(count);
    if (LANE == 0) sums[OWN_WARP] = sum, counts[OWN_WARP] = count;
    __syncthreads();
    if (threadIdx.x != 0) return;
    for (int warp = 1; warp < WARPS; warp++) sum += sums[warp], count += counts[warp];
    history(0, clock(0, 0)++) = float(sum) / fmaxf(count, 1);
}

OPERATION hcp_choose(Rows rows, Out<float> x, Out<int> predicted, In<float> y, Any<int> prompt, Any<int> clock) {
    const int step = clock(0, 0);
    const bool prompted = step + 1 < prompt.columns;
    FOR_ROWS {
        float peak = -3.4e38f, first = y.columns - 1;
        FOR_LANES(j, y.columns) peak = fmaxf(peak, y(row, j));
        peak = warp_max(peak);
        FOR_LANES(j, y.columns) if (y(row, j) == peak) first = fminf(first, j);
        const int best = -warp_max(-first);
        if (LANE == 0) predicted(row, step) = best;
        const int symbol = prompted ? prompt(0, step + 1) : best;
        FOR_LANES(j, x.columns) x(row, j) = prompted || row == 0 ? float(j == symbol) : y(row, j);
    }
}

OPERATION hcp_tick(Rows rows, Out<int> count) {
    if (threadIdx.x == 0) count(0, 0)++;
}

OPERATION hcp_output_error(Rows rows, Out<float> error, In<float> y, In<int> reading, Any<float> shares, Any<int> done) {
    const float share = shares(0, done(0, 0));
    fill(rows, error, [&](int row, int j) {
        const int target = reading(row, TARGET);
        const float slope = y(row, j) - (j == target);
        return target == NO_TARGET ? 0 : slope * share;
    });
}

OPERATION hcp_squared_error(Rows rows, Out<float> error, In<float> y, In<int> reading, Any<float> shares, Any<int> done,
                            Any<float> table) {
    const float scale = 2 * shares(0, done(0, 0)) / y.columns;
    fill(rows, error, [&](int row, int j) {
        const int target = reading(row, TARGET);
        return target == NO_TARGET ? 0 : (y(row, j) - table(target, j)) * scale;
    });
}

OPERATION hcp_add(Rows rows, Out<float> out, In<float> values) {
    fill(rows, out, [&](int row, int j) { return out(row, j) + values(row, j); });
}

OPERATION hcp_softmax_back(Rows rows, Out<float> error, In<float> y, In<float> dy) {
    FOR_ROWS {
        float dot = 0;
        FOR_LANES(j, y.columns) dot += y(row, j) * dy(row, j);
        dot = warp_sum(dot);
        FOR_LANES(j, y.columns) error(row, j) += y(row, j) * (dy(row, j) - dot);
    }
}

OPERATION hcp_sigmoid_back(Rows rows, Out<float> dh, In<float> h, float low) {
    fill(rows, dh, [&](int row, int j) { return dh(row, j) * ((h(row, j) - low) * (1 - h(row, j))); });
}

// Each thread sums one element in the clones' order. Atomic adds would make runs irreproducible.
// A warp first lists the clones that read its row's symbol, so that it can load several at once.
OPERATION hcp_scatter(Rows rows, Out<float> table, Any<float> x, Any<int> reading) {
    enum { LISTED = 16 * WARP };
    int* readers = reinterpret_cast<int*>(shared->work) + OWN_WARP * LISTED;
    const int pieces = (table.columns + WARP - 1) / WARP;
    for (int piece = OWN_WARP; piece < (rows.end - rows.first) * pieces; piece += WARPS) {
        const int row = rows.first + piece / pieces, j = piece % pieces * WARP + LANE;
        float sum = 0;
        for (int slot = 0; slot < x.columns / table.columns; slot++)
            for (int first = 0; first < x.rows; first += LISTED) {
                int symbols[LISTED / WARP], count = 0;
                UNROLLED(i, LISTED / WARP) {
                    const int clone = first + i * WARP + LANE;
                    symbols[i] = clone < x.rows ? reading(clone, SYMBOL + slot) : -1;
                }
                UNROLLED(i, LISTED / WARP) {
                    if (first + i * WARP >= x.rows) break;
                    const unsigned votes = __ballot_sync(~0u, symbols[i] == row);
                    const int place = count + __popc(votes & ((1u << LANE) - 1));
                    if (symbols[i] == row) readers[place] = first + i * WARP + LANE;
                    count += __popc(votes);
                }
                __syncwarp();
                const int column = slot * table.columns + min(j, table.columns - 1);
                for (int done = 0; done < count; done += 16) {
                    float values[16];
                    UNROLLED(i, 16) values[i] = done + i < count ? x(readers[done + i], column) : 0;
                    UNROLLED(i, 16) sum += values[i];
                }
                __syncwarp();
            }
        if (j < table.columns) table(row, j) = sum;
    }
}

OPERATION hcp_scale(Rows rows, Out<float> out, In<float> values, float factor, float diagonal) {
    fill(rows, out, [&](int row, int j) { return factor * values(row, j) + diagonal * (row == j); });
}

OPERATION hcp_squares(Rows rows, Out<float> sums, In<float> gradient) {
    FOR_ROWS {
        float sum = 0;
        FOR_LANES(j, gradient.columns) sum += gradient(row, j) * gradient(row, j);
        sum = warp_sum(sum);
        if (LANE == 0) sums(row, 0) = sum;
    }
}

OPERATION hcp_clip(Rows rows, Out<float> gradient, Any<float> sums, float limit) {
    float sum = 0;
    FOR_LANES(i, sums.rows) sum += sums(i, 0);
    const float norm = sqrtf(warp_sum(sum));
    if (norm > limit) fill(rows, gradient, [&](int row, int j) { return gradient(row, j) * (limit / norm); });
}

OPERATION hcp_momentum(Rows rows, Out<float> w, In<float> g, Out<float> v, In<float> rate, float keep) {
    fill(rows, v, [&](int row, int j) { return keep * v(row, j) + rate(row, 0) * g(row, j); });
    fill(rows, w, [&](int row, int j) { return w(row, j) - v(row, j); });
}

OPERATION hcp_adam(Rows rows, Out<float> w, In<float> g, Out<float> m, Out<float> v, Any<int> count, In<float> rate,
                   float forget1, float forget2, float epsilon) {
    const float unbias1 = 1 / -expm1f(count(0, 0) * log1pf(-forget1));
    const float unbias2 = 1 / -expm1f(count(0, 0) * log1pf(-forget2));
    fill(rows, m, [&](int row, int j) { return m(row, j) + forget1 * (g(row, j) - m(row, j)); });
    fill(rows, v, [&](int row, int j) { return v(row, j) + forget2 * (g(row, j) * g(row, j) - v(row, j)); });
    fill(rows, w, [&](int row, int j) {
        return w(row, j) - rate(row, 0) * unbias1 * m(row, j) / (sqrtf(v(row, j) * unbias2) + epsilon);
    });
}
