// What ../operations.py defines, in CUDA. source.py makes a kernel of each, and of some in a row.
// A warp works on one row of the first argument, and blockIdx.y is the run.

enum { TARGET, FRESH, SYMBOL, NO_TARGET = -1, WARP = 32 };
enum { START, PERIOD, PHASE, STOP, ZERO, ZERO_AGAIN };

template <typename T> struct View {
    T* data;
    long long run_stride, row_stride;
    int rows, columns;

    __device__ T& operator()(int row, int column) const {
        return data[blockIdx.y * run_stride + row * row_stride + column];
    }
};
typedef View<float> Reals;
typedef View<int> Wholes;

#define OPERATION __device__ __forceinline__ void
#define ROW_OF(view)                                       \
    const int row = blockIdx.x * blockDim.y + threadIdx.y; \
    if (row >= view.rows) return
#define FOR_COLUMNS(view) \
    for (int j = blockIdx.z * WARP + threadIdx.x; j < view.columns; j += gridDim.z * WARP)
#define FOR_LANES(i, count) for (int i = threadIdx.x; i < count; i += WARP)

template <typename T> __device__ T warp_sum(T value) {
    for (int lanes = WARP / 2; lanes; lanes /= 2) value += __shfl_xor_sync(~0u, value, lanes);
    return value;
}

__device__ float warp_max(float value) {
    for (int lanes = WARP / 2; lanes; lanes /= 2)
        value = fmaxf(value, __shfl_xor_sync(~0u, value, lanes));
    return value;
}

// Bit n is set if lane n's condition holds.
__device__ unsigned warp_votes(bool condition) { return __ballot_sync(~0u, condition); }

OPERATION hcp_read(Wholes reading, Wholes tape, Wholes itinerary, Wholes clock) {
    ROW_OF(reading);
    const int step = clock(0, 0);
    const int* own = &itinerary(row, 0);
    FOR_COLUMNS(reading) {
        int value = tape(own[START] + (own[PHASE] + step) % own[PERIOD], j);
        if (j == TARGET && step >= own[STOP]) value = NO_TARGET;
        reading(row, j) = j == FRESH ? step == own[ZERO] || step == own[ZERO_AGAIN] : value;
    }
}

OPERATION hcp_carry(Reals out, Reals state, Wholes reading, float bias_column) {
    ROW_OF(out);
    FOR_COLUMNS(out) out(row, j) = reading(row, FRESH) ? float(j == int(bias_column)) : state(row, j);
}

// To the nearest number with eight significant bits, and a tie to the even one.
OPERATION hcp_round(Reals out, Reals values) {
    ROW_OF(out);
    FOR_COLUMNS(out) {
        const float value = values(row, j);
        const unsigned bits = __float_as_uint(value);
        out(row, j) = value != value ? value : __uint_as_float((bits + 0x7FFF + (bits >> 16 & 1)) & 0xFFFF0000);
    }
}

OPERATION hcp_gather(Reals x, Reals table, Wholes reading) {
    ROW_OF(x);
    FOR_COLUMNS(x) x(row, j) = table(reading(row, SYMBOL + j / table.columns), j % table.columns);
}

OPERATION hcp_sigmoid(Reals h, Reals table, Wholes reading, float offset, float low) {
    ROW_OF(h);
    const float span = 1 - low;
    FOR_COLUMNS(h)
        h(row, j) = low + span / (1 + expf(offset - span * (h(row, j) + table(reading(row, SYMBOL), j))));
}

OPERATION hcp_squared(Reals losses, Reals y, Wholes reading, Reals table) {
    ROW_OF(losses);
    const int target = reading(row, TARGET);
    float sum = 0;
    if (target != NO_TARGET) FOR_COLUMNS(y) {
        const float difference = y(row, j) - table(target, j);
        sum += difference * difference;
    }
    sum = warp_sum(sum);
    if (threadIdx.x == 0) losses(row, 0) = sum / y.columns;
}

OPERATION hcp_squared_error(Reals error, Reals y, Wholes reading, Reals share, Wholes clock, Reals table) {
    ROW_OF(error);
    const int target = reading(row, TARGET);
    const float scale = 2 * share(0, clock(0, 0) - 1) / y.columns;
    FOR_COLUMNS(error) error(row, j) = target == NO_TARGET ? 0 : (y(row, j) - table(target, j)) * scale;
}

OPERATION hcp_add(Reals out, Reals values) {
    ROW_OF(out);
    FOR_COLUMNS(out) out(row, j) += values(row, j);
}

OPERATION hcp_softmax(Reals y, Reals losses, Wholes reading) {
    ROW_OF(y);
    const int target = reading(row, TARGET);
    float peak = -3.4e38f, sum = 0;
    FOR_COLUMNS(y) peak = fmaxf(peak, y(row, j));
    peak = warp_max(peak);
    FOR_COLUMNS(y) sum += expf(y(row, j) - peak);
    sum = warp_sum(sum);
    if (target == NO_TARGET && threadIdx.x == 0) losses(row, 0) = 0;
    FOR_COLUMNS(y) {
        if (j == target) losses(row, 0) = (peak - y(row, j)) + logf(sum);
        y(row, j) = expf(y(row, j) - peak) / sum;
    }
}

OPERATION hcp_average(Reals history, Reals losses, Wholes reading, Wholes clock) {
    ROW_OF(history);
    double sum = 0;
    int count = 0;
    FOR_LANES(n, losses.rows) {
        sum += losses(n, 0);
        count += reading(n, TARGET) != NO_TARGET;
    }
    sum = warp_sum(sum);
    count = warp_sum(count);
    if (threadIdx.x == 0) history(row, clock(0, 0)++) = sum / (count ? count : 1);
}

OPERATION hcp_output_error(Reals error, Reals y, Wholes reading, Reals share, Wholes clock) {
    ROW_OF(error);
    const int target = reading(row, TARGET);
    const float scale = share(0, clock(0, 0) - 1);
    FOR_COLUMNS(error)
        error(row, j) = target == NO_TARGET ? 0 : (y(row, j) - (j == target)) * scale;
}

OPERATION hcp_softmax_back(Reals error, Reals y, Reals dy) {
    ROW_OF(error);
    float dot = 0;
    FOR_COLUMNS(y) dot += y(row, j) * dy(row, j);
    dot = warp_sum(dot);
    FOR_COLUMNS(y) error(row, j) += y(row, j) * (dy(row, j) - dot);
}

OPERATION hcp_sigmoid_back(Reals dh, Reals h, float low) {
    ROW_OF(dh);
    FOR_COLUMNS(dh) dh(row, j) *= (h(row, j) - low) * (1 - h(row, j));
}

// Each thread sums one element in the clones' order. Atomic adds would make runs irreproducible.
// The lanes look at 32 clones at once, and then visit only those that read this row's symbol.
OPERATION hcp_scatter(Reals table, Reals x, Wholes reading) {
    ROW_OF(table);
    const int j = blockIdx.z * WARP + threadIdx.x;
    float sum = 0;
    for (int slot = 0; slot < x.columns / table.columns; slot++)
        for (int first = 0; first < x.rows; first += WARP) {
            const int own = first + threadIdx.x;
            unsigned readers = warp_votes(own < x.rows && reading(own, SYMBOL + slot) == row);
            for (; readers && j < table.columns; readers &= readers - 1)
                sum += x(first + __ffs(readers) - 1, slot * table.columns + j);
        }
    if (j < table.columns) table(row, j) = sum;
}

OPERATION hcp_scale(Reals out, Reals values, float factor, float diagonal) {
    ROW_OF(out);
    FOR_COLUMNS(out) out(row, j) = factor * values(row, j) + diagonal * (row == j);
}

OPERATION hcp_squares(Reals sums, Reals gradient) {
    ROW_OF(sums);
    float sum = 0;
    FOR_COLUMNS(gradient) sum += gradient(row, j) * gradient(row, j);
    sum = warp_sum(sum);
    if (threadIdx.x == 0) sums(row, 0) = sum;
}

// Every warp needs the whole norm, so there are few warps, and each takes many rows.
OPERATION hcp_clip(Reals gradient, Reals sums, float limit) {
    float sum = 0;
    FOR_LANES(i, sums.rows) sum += sums(i, 0);
    const float norm = sqrtf(warp_sum(sum));
    if (!(norm > limit)) return;
    const int first = blockIdx.x * blockDim.y + threadIdx.y, warps = gridDim.x * blockDim.y;
    for (int row = first; row < gradient.rows; row += warps)
        FOR_COLUMNS(gradient) gradient(row, j) *= limit / norm;
}

OPERATION hcp_momentum(Reals w, Reals g, Reals v, Reals rate, float momentum) {
    ROW_OF(w);
    FOR_COLUMNS(w) w(row, j) -= v(row, j) = momentum * v(row, j) + rate(row, 0) * g(row, j);
}

OPERATION hcp_adam(Reals w, Reals g, Reals m, Reals v, Wholes count, Reals rate, float forget1,
                   float forget2, float epsilon) {
    ROW_OF(w);
    const float step = rate(row, 0) / -expm1f(count(0, 0) * log1pf(-forget1));
    const float unbias = 1 / -expm1f(count(0, 0) * log1pf(-forget2));
    FOR_COLUMNS(w) {
        const float mean = m(row, j) += forget1 * (g(row, j) - m(row, j));
        const float square = v(row, j) += forget2 * (g(row, j) * g(row, j) - v(row, j));
        w(row, j) -= step * mean / (sqrtf(square * unbias) + epsilon);
    }
}

OPERATION hcp_tick(Wholes count) {
    ROW_OF(count);
    if (threadIdx.x == 0) count(row, 0)++;
}

OPERATION hcp_choose(Reals x, Wholes predicted, Reals y, Wholes prompt, Wholes clock) {
    ROW_OF(x);
    const int step = clock(0, 0);
    const bool prompted = step + 1 < prompt.columns;
    float peak = -3.4e38f, first = y.columns - 1;
    FOR_COLUMNS(y) peak = fmaxf(peak, y(row, j));
    peak = warp_max(peak);
    FOR_COLUMNS(y) if (y(row, j) == peak) first = fminf(first, j);
    const int best = -warp_max(-first);
    if (threadIdx.x == 0) predicted(row, step) = best;
    const int symbol = prompted ? prompt(0, step + 1) : best;
    FOR_COLUMNS(x) x(row, j) = prompted || row == 0 ? float(j == symbol) : y(row, j);
}
