// The product for a tile of rows, where b is small enough for every block to read all of it.
//
// A panel of a's rows is copied to shared memory. Each thread sums some of those rows and four
// columns in registers, over a share of k. Then the shares are added, always in the same order.

#ifndef SMALL_B
#define SMALL_B 32768
#endif
#ifndef MOST_SHARES
#define MOST_SHARES 16
#endif
enum { PANEL_ROWS = 40, PANEL_COLUMNS = 256 };

struct Panel {
    float* data;
    int rows, columns, stride;
};

FUNCTION int parts(int count, int size) { return (count + size - 1) / size; }

// A stride of an odd number of float4s spreads a column over the banks of shared memory.
FUNCTION Panel panel_at(float* data, int rows, int columns) {
    return {data, rows, 4 * parts(columns, 4), 4 * (parts(columns, 4) | 1)};
}

// Copy the source from this row and column on, in the order of its memory. Past its edges are zeros.
FUNCTION void load(Panel panel, Any<float> source, int first_row, int first_column) {
    const bool by_rows = source.column_stride == 1;
    const int lines = by_rows ? panel.rows : panel.columns, length = by_rows ? panel.columns : panel.rows;
    const int lines_given = by_rows ? source.rows - first_row : source.columns - first_column;
    const int length_given = by_rows ? source.columns - first_column : source.rows - first_row;
    const long long line_stride = by_rows ? source.row_stride : source.column_stride;
    const int line_to = by_rows ? panel.stride : 1, place_to = by_rows ? 1 : panel.stride;
    const float* from = source.data + first_row * source.row_stride + first_column * source.column_stride;

    const int line_step = THREADS / length, place_step = THREADS % length;
    int line = threadIdx.x / length, place = threadIdx.x % length;
    while (line < lines) {
        float values[8];
        int targets[8];
        UNROLLED(i, 8) {
            const bool is_given = line < min(lines, lines_given) && place < length_given;
            values[i] = is_given ? from[line * line_stride + place] : 0;
            targets[i] = line < lines ? line * line_to + place * place_to : -1;
            line += line_step, place += place_step;
            if (place >= length) line++, place -= length;
        }
        UNROLLED(i, 8) if (targets[i] >= 0) panel.data[targets[i]] = values[i];
    }
}

FUNCTION void add_product(float4& sum, float a, float4 b) {
    sum.x += a * b.x, sum.y += a * b.y, sum.z += a * b.z, sum.w += a * b.w;
}

// `out` is just the panel's part of the result. b's rows lie at multiples of 16 bytes.
template <int HEIGHT>
FUNCTION void multiply(Out<float> out, Panel a, const float* b, int b_stride, int inner, bool onto) {
    const int across = parts(out.columns, 4), places = across * (a.rows / HEIGHT);
    const int quads = a.columns / 4, shares = min(min(THREADS / places, quads), MOST_SHARES);
    const int share = threadIdx.x / places, place = threadIdx.x % places;

    float4 sums[HEIGHT] = {};
    if (share < shares) {
        const float* own_a = a.data + place / across * HEIGHT * a.stride;
        const float* own_b = b + place % across * 4;
        auto b_row = [&](int k) {  // past b's end, a has zeros
            return *reinterpret_cast<const float4*>(own_b + min(k, inner - 1) * b_stride);
        };
        float4 now[4], next[4];
        UNROLLED(i, 4) now[i] = b_row(4 * share + i);
        for (int k = 4 * share; k < a.columns; k += 4 * shares) {
            UNROLLED(i, 4) next[i] = b_row(k + 4 * shares + i);
            UNROLLED(row, HEIGHT) {
                const float4 values = *reinterpret_cast<const float4*>(own_a + row * a.stride + k);
                add_product(sums[row], values.x, now[0]);
                add_product(sums[row], values.y, now[1]);
                add_product(sums[row], values.z, now[2]);
                add_product(sums[row], values.w, now[3]);
            }
            UNROLLED(i, 4) now[i] = next[i];
        }
    }

    // The shares meet where the panels were, four of each thread's rows at a time.
    const float* met = reinterpret_cast<const float*>(shared->work);
    UNROLLED(four, HEIGHT / 4) {
        __syncthreads();
        UNROLLED(i, 4) shared->work[i * THREADS + threadIdx.x] = sums[4 * four + i];
        __syncthreads();
        for (int element = threadIdx.x; element < 4 * places; element += THREADS) {
            const int row = element / (4 * across) * HEIGHT + 4 * four, column = element % (4 * across);
            float totals[4] = {};
            for (int other = 0; other < shares; other++)
                UNROLLED(i, 4) totals[i] += met[4 * (i * THREADS + other * places) + element];
            UNROLLED(i, 4) if (row + i < out.rows && column < out.columns)
                out(row + i, column) = onto ? out(row + i, column) + totals[i] : totals[i];
        }
    }
    __syncthreads();
}

OPERATION hcp_matmul(Rows rows, Out<float> out, In<float> a, Any<float> b, float onto) {
    const bool is_aligned = b.column_stride == 1 && b.row_stride % 4 == 0 && size_t(b.data) % 16 == 0;
    // More rows for each thread read b less often, but leave more shares to add.
    const int tallest = b.rows * b.columns <= SMALL_B ? 8 : 20;
    a.rows = rows.end;
    for (int row = rows.first; row < rows.end; row += PANEL_ROWS)
        for (int column = 0; column < out.columns; column += PANEL_COLUMNS) {
            Out<float> part = out;
            part.data = &out(row, column);
            part.rows = min(rows.end - row, PANEL_ROWS);
            part.columns = min(out.columns - column, PANEL_COLUMNS);
            const int groups = parts(part.rows, tallest), height = 4 * parts(part.rows, 4 * groups);

            const Panel left = panel_at(reinterpret_cast<float*>(shared->work), groups * height, a.columns);
            const Panel right = panel_at(left.data + left.rows * left.stride, b.rows, part.columns);
            load(left, a, row, 0);
            if (!is_aligned) load(right, b, 0, column);
            __syncthreads();

            const float* from = is_aligned ? b.data + column : right.data;
            const int stride = is_aligned ? b.row_stride : right.stride;
            if (height == 4) multiply<4>(part, left, from, stride, b.rows, onto);
            if (height == 8) multiply<8>(part, left, from, stride, b.rows, onto);
            if (height == 12) multiply<12>(part, left, from, stride, b.rows, onto);
            if (height == 16) multiply<16>(part, left, from, stride, b.rows, onto);
            if (height == 20) multiply<20>(part, left, from, stride, b.rows, onto);
        }
}
