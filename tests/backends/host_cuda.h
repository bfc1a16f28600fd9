// Enough of CUDA and cuBLAS to run the kernels on the host. A block's threads are coroutines.
#include <math.h>
#include <setjmp.h>
#include <stddef.h>
#include <string.h>
#include <ucontext.h>
#include <functional>

#define __global__
#define __device__
#define __shared__
#define __forceinline__ inline
#define __launch_bounds__(threads, blocks)
#define __builtin_assume(condition)
#define __popc __builtin_popcount
#define __float_as_uint(value) __builtin_bit_cast(unsigned, value)
struct alignas(16) float4 { float x, y, z, w; };
static struct { unsigned x, y; } threadIdx, blockIdx;
static int min(int a, int b) { return a < b ? a : b; }

enum { BLOCK = 512 };
enum State { RUNNING, AT_BARRIER, FINISHED };
static jmp_buf scheduler, threads[BLOCK];
static State states[BLOCK];
static std::function<void()> body;

// Unlike swapcontext, these jumps need no system call.
static void pause_thread() { if (!_setjmp(threads[threadIdx.x])) _longjmp(scheduler, 1); }
static void resume_thread() { if (!_setjmp(scheduler)) _longjmp(threads[threadIdx.x], 1); }

// Give the thread a stack, on which it runs `body` whenever it is resumed after finishing.
static void start_thread() {
    static char stacks[BLOCK][(1 << 14) + 64];
    static ucontext_t context;
    getcontext(&context);
    context.uc_stack.ss_sp = stacks[threadIdx.x];
    context.uc_stack.ss_size = sizeof stacks[0];
    makecontext(&context, [] { for (;;) { pause_thread(); body(); states[threadIdx.x] = FINISHED; } }, 0);
    if (!_setjmp(scheduler)) setcontext(&context);
}

template <typename T> T __shfl_xor_sync(unsigned, T value, int mask) {
    static T offered[BLOCK];
    offered[threadIdx.x] = value;
    pause_thread();
    const T taken = offered[threadIdx.x ^ mask];
    pause_thread();
    return taken;
}

static unsigned __ballot_sync(unsigned, bool condition) {
    static unsigned votes;
    votes = votes & ~(1u << threadIdx.x % 32) | unsigned(condition) << threadIdx.x % 32;
    pause_thread();
    const unsigned taken = votes;
    pause_thread();
    return taken;
}
static void __syncwarp() { pause_thread(); }
static void __syncthreads() { states[threadIdx.x] = AT_BARRIER; pause_thread(); }

// Each warp runs alone up to the next barrier, so a missing barrier gives a wrong result.
static void run_block(bool backwards) {
    static bool started;
    if (!started) for (threadIdx.x = 0; threadIdx.x < BLOCK; threadIdx.x++) start_thread();
    started = true;
    do {
        for (State& state : states) state = RUNNING;
        for (int n = 0; n < BLOCK; n += 32) {
            const unsigned first = backwards ? BLOCK - 32 - n : n;
            for (bool running = true; running;) {
                running = false;
                for (threadIdx.x = first; threadIdx.x < first + 32; threadIdx.x++)
                    if (states[threadIdx.x] == RUNNING) resume_thread(), running = true;
            }
        }
    } while (states[0] != FINISHED);
}

// KERNELS

Shared shared[1];

// Blocks take turns in either order, and start with NaN in shared memory. 1 if they overrun it.
static int launch(void (*kernel)(const Tile*, const Launch*), int runs, int tiles, size_t bytes,
                  const Tile* tile_table, const Launch* launches) {
    static bool backwards;
    backwards = !backwards;
    body = [&] { kernel(tile_table, launches); };
    if (bytes > sizeof shared) return 1;
    for (int n = 0; n < runs * tiles; n++) {
        blockIdx.x = n % runs, blockIdx.y = backwards ? tiles - 1 - n / runs : n / runs;
        memset(shared, 0xFF, sizeof shared);
        run_block(backwards);
        for (size_t place = bytes; place < sizeof shared; place += 64)
            if (reinterpret_cast<unsigned char*>(shared)[place] != 0xFF) return 1;
    }
    return 0;
}

#define LAUNCHER(kernel)                                                                   \
    int run_##kernel(int runs, int tiles, int bytes, const Tile* table, const Launch* all) { \
        return launch(kernel, runs, tiles, bytes, table, all);                             \
    }

enum { FLOAT32 = 0, BFLOAT16 = 14, COMPUTE_32F = 68 };
static float element(const void* data, int type, long long place) {
    if (type == FLOAT32) return static_cast<const float*>(data)[place];
    return __builtin_bit_cast(float, unsigned(static_cast<const unsigned short*>(data)[place]) << 16);
}

extern "C" {
LAUNCHER(with_products)
LAUNCHER(without_products)

int cublasCreate_v2(void** handle) { *handle = &scheduler; return 0; }
int cublasDestroy_v2(void*) { return 0; }
int cublasSetStream_v2(void* handle, void*) { return handle != &scheduler; }
int cublasSetWorkspace_v2(void* handle, void*, size_t) { return handle != &scheduler; }

// Column-major, with the argument checks of the reference BLAS.
int cublasGemmStridedBatchedEx(void* handle, int ta, int tb, int m, int n, int k, const float* alpha,
                               const void* a, int a_type, int lda, long long sa,
                               const void* b, int b_type, int ldb, long long sb, const float* beta,
                               float* c, int c_type, int ldc, long long sc, int batch, int compute, int) {
    if (handle != &scheduler || lda < (ta ? k : m) || ldb < (tb ? n : k) || ldc < m) return 7;
    if (a_type != b_type || (a_type != FLOAT32 && a_type != BFLOAT16)) return 15;
    if (c_type != FLOAT32 || compute != COMPUTE_32F) return 15;
    for (int r = 0; r < batch; r++, c += sc)
        for (int j = 0; j < n; j++)
            for (int i = 0; i < m; i++) {
                float sum = 0;
                for (int l = 0; l < k; l++)
                    sum += element(a, a_type, r * sa + (ta ? l + i * lda : i + l * lda)) *
                           element(b, b_type, r * sb + (tb ? j + l * ldb : l + j * ldb));
                c[i + j * ldc] = *alpha * sum + (*beta ? *beta * c[i + j * ldc] : 0);
            }
    return 0;
}
}
