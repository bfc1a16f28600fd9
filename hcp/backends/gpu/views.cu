// How an operation sees its arrays. A block works on a tile of rows of one run, which is blockIdx.x.

#ifndef FILL
#define FILL 8
#endif
enum { WARP = 32, WARPS = 16, THREADS = WARPS * WARP };

// The tables that tables.py writes.
struct Layout {
    void* data;
    long long run_stride, row_stride, column_stride;  // in elements
    int rows, columns;
};
struct Launch {
    Layout arrays[6];
    float scalars[3];
    int operation;
};
struct Rows {
    int first, end;
};
struct Tile {
    int first_launch, launches;
    Rows rows;
};

struct Shared {
    Launch chain[16];
    float4 work[88 * 1024 / 16];  // without products, a block is given only the first 32 KB
};
extern __shared__ Shared shared[];

#define FUNCTION __device__ __forceinline__
#define OPERATION FUNCTION void

template <typename T> struct View {
    T* data;
    long long row_stride, column_stride;
    int rows, columns;

    FUNCTION View(const Layout& layout)
        : data(static_cast<T*>(layout.data) + blockIdx.x * layout.run_stride),
          row_stride(layout.row_stride), column_stride(layout.column_stride),
          rows(layout.rows), columns(layout.columns) {
        __builtin_assume(__isGlobal(data));
    }
    FUNCTION T& operator()(int row, int column) const { return data[row * row_stride + column]; }
};

// From the types of an operation's parameters, stages.py knows what can share a kernel.
template <typename T> using Out = View<T>;        // it writes the tile's rows
template <typename T> using In = View<const T>;   // it reads only the tile's rows
template <typename T> using Any = View<const T>;  // it reads any rows

#define LANE int(threadIdx.x % WARP)
#define OWN_WARP int(threadIdx.x / WARP)
#define FOR_ROWS for (int row = rows.first + OWN_WARP; row < rows.end; row += WARPS)
#define FOR_LANES(i, count) for (int i = LANE; i < count; i += WARP)
#define UNROLLED(i, count) _Pragma("unroll") for (int i = 0; i < count; i++)

// Set each element of the tile to value(row, column), which may read that element but no other of
// `out`. A thread computes several before it stores any, so that their loads wait together.
template <typename T, typename Value> FUNCTION void fill(Rows rows, Out<T> out, Value value) {
    const int pieces = (out.columns + FILL * WARP - 1) / (FILL * WARP);
    for (int piece = OWN_WARP; piece < (rows.end - rows.first) * pieces; piece += WARPS) {
        const int row = rows.first + piece / pieces, first = piece % pieces * FILL * WARP + LANE;
        T values[FILL];
        UNROLLED(i, FILL) values[i] = value(row, min(first + i * WARP, out.columns - 1));
        UNROLLED(i, FILL) if (first + i * WARP < out.columns) out(row, first + i * WARP) = values[i];
    }
}

template <typename T> FUNCTION T warp_sum(T value) {
    for (int lanes = WARP / 2; lanes; lanes /= 2) value += __shfl_xor_sync(~0u, value, lanes);
    return value;
}

FUNCTION float warp_max(float value) {
    for (int lanes = WARP / 2; lanes; lanes /= 2)
        value = fmaxf(value, __shfl_xor_sync(~0u, value, lanes));
    return value;
}
