// Enough of CUDA and cuBLAS to run kernels.cu on the host. A warp's lanes are coroutines.
#include <math.h>
#include <setjmp.h>
#include <stddef.h>
#include <ucontext.h>
#include <functional>
#include <utility>

#define __global__
#define __device__
#define __forceinline__ inline
struct Index { int x, y, z; };
static Index threadIdx, blockIdx, blockDim, gridDim;

static jmp_buf scheduler, lanes[32];
static bool finished[32];
static std::function<void()> body;

// Unlike swapcontext, these jumps need no system call.
static void pause_lane() { if (!_setjmp(lanes[threadIdx.x])) _longjmp(scheduler, 1); }
static void resume_lane() { if (!_setjmp(scheduler)) _longjmp(lanes[threadIdx.x], 1); }

// Give the lane a stack, on which it runs `body` whenever it is resumed after finishing.
static void start_lane() {
    static char stacks[32][1 << 16];
    static ucontext_t context;
    getcontext(&context);
    context.uc_stack.ss_sp = stacks[threadIdx.x];
    context.uc_stack.ss_size = sizeof stacks[0];
    makecontext(&context, [] { for (;;) { pause_lane(); body(); finished[threadIdx.x] = true; } }, 0);
    if (!_setjmp(scheduler)) setcontext(&context);
}

template <typename T> T __shfl_xor_sync(unsigned, T value, int mask) {
    static T offered[32];
    offered[threadIdx.x] = value;
    pause_lane();
    const T taken = offered[threadIdx.x ^ mask];
    pause_lane();
    return taken;
}

static unsigned __ballot_sync(unsigned, bool condition) {
    static unsigned votes;
    votes = votes & ~(1u << threadIdx.x) | unsigned(condition) << threadIdx.x;
    pause_lane();
    const unsigned taken = votes;
    pause_lane();
    return taken;
}
#define __ffs __builtin_ffs
#define __float_as_uint(value) __builtin_bit_cast(unsigned, value)
#define __uint_as_float(bits) __builtin_bit_cast(float, unsigned(bits))
static void __syncwarp() { pause_lane(); }

static void run_warp(bool shuffles) {
    static bool started[32];
    for (threadIdx.x = 31; threadIdx.x >= 0; threadIdx.x--) {
        if (!shuffles) { body(); continue; }
        if (!started[threadIdx.x]) start_lane();
        started[threadIdx.x] = true;
        finished[threadIdx.x] = false;
    }
    for (bool running = shuffles; running;) {
        running = false;
        for (threadIdx.x = 0; threadIdx.x < 32; threadIdx.x++)
            if (!finished[threadIdx.x]) { resume_lane(); running = true; }
    }
}

template <typename... A, size_t... I>
int launch(void (*kernel)(A...), bool shuffles, Index* shape, void** args, long* sizes,
           std::index_sequence<I...>) {
    if (shape[1].x != 32 || sizes[0] != sizeof...(A) || ((sizes[I + 1] != sizeof(A)) || ...)) return 1;
    gridDim = shape[0], blockDim = shape[1];
    body = [&] { kernel(*static_cast<A*>(args[I])...); };
    for (blockIdx.x = 0; blockIdx.x < gridDim.x; blockIdx.x++)
        for (blockIdx.y = 0; blockIdx.y < gridDim.y; blockIdx.y++)
            for (blockIdx.z = 0; blockIdx.z < gridDim.z; blockIdx.z++)
                for (threadIdx.y = 0; threadIdx.y < blockDim.y; threadIdx.y++) run_warp(shuffles);
    return 0;
}

template <typename... A> constexpr auto indices(void (*)(A...)) { return std::index_sequence_for<A...>(); }
#define LAUNCHER(kernel, shuffles)                                           \
    extern "C" int run_##kernel   (Index* shape, void** args, long* sizes) { \
        return launch(kernel, shuffles, shape, args, sizes, indices(kernel)); \
    }

extern "C" {
int cublasCreate_v2(void** handle) { *handle = &scheduler; return 0; }
int cublasDestroy_v2(void*) { return 0; }
int cublasSetStream_v2(void* handle, void*) { return handle != &scheduler; }
int cublasSetWorkspace_v2(void* handle, void*, size_t) { return handle != &scheduler; }

// TF32 has 11 significant bits.
static unsigned kept_bits = ~0u;
int cublasSetMathMode(void* handle, int mode) {
    kept_bits = mode == 3 ? ~0u << 13 : ~0u;
    return handle != &scheduler || (mode != 0 && mode != 3);
}
static float taken(float value) { return __uint_as_float(__float_as_uint(value) & kept_bits); }

// Column-major, with the argument checks of the reference BLAS.
int cublasSgemmStridedBatched(void* handle, int ta, int tb, int m, int n, int k, const float* alpha,
                              const float* a, int lda, long long sa, const float* b, int ldb,
                              long long sb, const float* beta, float* c, int ldc, long long sc,
                              int batch) {
    if (handle != &scheduler || lda < (ta ? k : m) || ldb < (tb ? n : k) || ldc < m) return 7;
    for (int r = 0; r < batch; r++, a += sa, b += sb, c += sc)
        for (int j = 0; j < n; j++)
            for (int i = 0; i < m; i++) {
                float sum = 0;
                for (int l = 0; l < k; l++)
                    sum += taken(a[ta ? l + i * lda : i + l * lda]) * taken(b[tb ? j + l * ldb : l + j * ldb]);
                c[i + j * ldc] = *alpha * sum + (*beta ? *beta * c[i + j * ldc] : 0);
            }
    return 0;
}
}
