// Near misses. The line above each kernel has what its refusal must say, with --partitions 4.
#include <stdio.h>
#define CHECK(statement)
#define ARGUMENTS const float *__restrict__ in, float *__restrict__ out, int n

__device__ float own_lane() { return threadIdx.x % 32; }
__device__ float everything(const float *in, int n)
{
    float sum = 0;
    for (int k = 0; k < 64; k++)
        sum += expf(in[k * n]);
    return sum;
}
__constant__ float scale;
struct Bits { unsigned low : 4, high : 4; };
struct Tally { float *total; __device__ ~Tally() { atomicAdd(total, 1); } };
struct View { float *data; __device__ void bind(float *to) { data = to; } };
__device__ View view_of(float *data) { return View{data}; }
__device__ float last_of(const float *values, int count) { return values[count - 1]; }
__device__ float halvings(float x) { return x > 1 ? 1 + halvings(x / 2) : 0; }
__device__ float shifted(float x, float by = threadIdx.x) { return x + by; }
__device__ float bump(const float &x) { return const_cast<float &>(x) += 1; }
__device__ float bump_at(const float *x) { return *(float *)x += 1; }
__device__ float tracked(float x, float *total)
{
#ifdef TRACK
    *total += x;
#endif
    return expf(x);
}

// refused: a barrier
static __global__ void synchronizes(ARGUMENTS)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    for (int k = 0; k < 16; k++)
        out[k * n + i] = expf(in[k * n + i]);
    __syncthreads();
}

// refused: a shuffle
static __global__ void shuffles(ARGUMENTS)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    for (int k = 0; k < 16; k++)
        out[k * n + i] = __shfl_xor_sync(~0u, in[k * n + i], 1);
}

// refused: share memory within their block
static __global__ void has_tile(ARGUMENTS)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    __shared__ float own[64];
    own[threadIdx.x] = in[i];
    for (int k = 0; k < 16; k++)
        out[k * n + i] = expf(own[threadIdx.x] + k);
}

// refused: index inside a called function
static __global__ void asks_callee(ARGUMENTS)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    for (int k = 0; k < 16; k++)
        out[k * n + i] = expf(own_lane() + k);
}

// refused: other than as `threadIdx.x`
static __global__ void names_global_index(ARGUMENTS)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    for (int k = 0; k < 16; k++)
        out[k * n + i] = expf(::threadIdx.x + k);
}

// refused: it prints
static __global__ void prints(ARGUMENTS)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    for (int k = 0; k < 16; k++)
        out[k * n + i] = expf(in[k * n + i]);
    printf("%d\n", i);
}

// refused: preprocessor lines
static __global__ void has_variants(ARGUMENTS)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    for (int k = 0; k < 16; k++)
        out[k * n + i] = expf(in[k * n + i]);
#ifdef TWICE
    out[i] *= 2;
#endif
}

// refused: leaves early
static __global__ void stores_and_returns(ARGUMENTS)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    if (in[i] < 0) {
        out[i] = 0;
        if (in[i] < -1)
            return;
    }
    for (int k = 0; k < 16; k++)
        out[k * n + i] = expf(in[k * n + i]);
}

// refused: changes something
static __global__ void guard_with_effect(ARGUMENTS)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    if (atomicAdd(&out[16 * n], 1) > 9)
        return;
    for (int k = 0; k < 16; k++)
        out[k * n + i] = expf(in[k * n + i]);
}

// refused: needs the `last` of the last
static __global__ void recurs(ARGUMENTS)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float last = 0;
    for (int k = 0; k < 16; k++)
        out[k * n + i] = last = expf(last + in[k * n + i]);
}

// refused: may share elements of `x`
static __global__ void scans(ARGUMENTS)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float x[17];
    x[0] = in[i];
    for (int k = 0; k < 16; k++)
        x[k + 1] = expf(x[k]);
    out[i] = x[16] + x[n % 16];
}

// refused: may share elements of `out`
static __global__ void overlaps_rows(ARGUMENTS)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    for (int k = 0; k < 16; k++)
        for (int j = 0; j < 5; j++)
            out[(k * 4 + j) * n + i] = expf(in[k * n + i] + j);
}

// refused: may share elements of `out`
static __global__ void may_have_no_pitch(ARGUMENTS, int pitch)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    for (int k = 0; k < 16; k++)
        out[k * pitch + i] = expf(in[k * n + i]);
}

// refused: may overlap; declare them `__restrict__`
static __global__ void may_alias(const float *in, float *out, int n)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    for (int k = 0; k < 16; k++)
        out[k * n + i] = expf(in[k * n + i]);
}

// refused: not a plain `for`
static __global__ void stops_early(ARGUMENTS)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    for (int k = 0; k < 16; k++) {
        if (in[k * n + i] < 0)
            break;
        out[k * n + i] = expf(in[k * n + i]);
    }
}

// refused: would have to run all of line
static __global__ void calls_once(ARGUMENTS)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    out[i] = everything(in + i, n);
}

// refused: too few of its statements are independent
static __global__ void is_one_chain(ARGUMENTS)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float x = in[i];
    x = expf(x) - 1;
    x = expf(x) - 1;
    x = expf(x) - 1;
    x = expf(x) - 1;
    x = expf(x) - 1;
    x = expf(x) - 1;
    x = expf(x) - 1;
    x = expf(x) - 1;
    out[i] = x;
}

// refused: `half` keeps the address of `x`
static __global__ void points_into_array(ARGUMENTS)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float x[16];
    for (int k = 0; k < 16; k++)
        x[k] = expf(in[k * n + i]);
    const float *half = x + 8;
    out[i] = half[n % 8];
}

// refused: cannot fuse; `--unsafe-fixes`
static __global__ void adds_stored_products(ARGUMENTS)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float x[16];
    for (int k = 0; k < 16; k++)
        x[k] = 3 * expf(in[k * n + i]);
    for (int k = 0; k < 16; k++)
        out[k * n + i] = x[15 - k] + 1;
}

// refused: bytes of shared memory
static __global__ void is_too_large(ARGUMENTS)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float x[800];
    for (int k = 0; k < 800; k++)
        x[k] = expf(in[k * n + i]);
    for (int k = 0; k < 800; k++)
        out[k * n + i] = x[799 - k];
}

// refused: `n` changes, but is a parameter
static __global__ void changes_parameter(ARGUMENTS)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    for (int k = 0; k < 16; k++)
        out[k * n + i] = expf(in[k * n + i]);
    n /= 2;
    out[16 * 2 * n + i] = 1;
}

// refused: `scale` names two things
static __global__ void hides_constant(ARGUMENTS)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    for (int k = 0; k < 16; k++)
        out[k * n + i] = expf(in[k * n + i]);
    out[16 * n + i] = scale;
    const float scale = in[i];
    out[17 * n + i] = scale;
}

// refused: one constant block
static __global__ void has_any_block(ARGUMENTS)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    for (int k = 0; k < 16; k++)
        out[k * n + i] = expf(in[k * n + i]);
}

// refused: another build may run code
static __global__ void checks_in_debug_builds(ARGUMENTS)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    CHECK(out[i] = 0);
    for (int k = 0; k < 16; k++)
        out[k * n + i] = expf(in[k * n + i]);
}

// refused: changes something
static __global__ void clears_what_it_tests(ARGUMENTS)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    if (out[i] < 0) {
        out[i] = 0;
        return;
    }
    for (int k = 0; k < 16; k++)
        out[k * n + i] = expf(in[k * n + i]);
}

// refused: may share elements of `m`
static __global__ void scans_flattened(ARGUMENTS)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float m[17][2];
    m[0][0] = in[i];
    for (int k = 0; k < 16; k++)
        m[k + 1][0] = expf((&m[0][0])[2 * k]);
    out[i] = m[n % 16][0];
}

// refused: may share elements of `m`
static __global__ void scans_through_first_row(ARGUMENTS)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float m[17][2];
    m[0][0] = in[i];
    for (int k = 0; k < 16; k++)
        m[k + 1][0] = expf(last_of(m[0], 2 * k + 1));
    out[i] = m[n % 16][0];
}

// refused: `view` keeps the address of `x`
static __global__ void gets_view(ARGUMENTS)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float x[16];
    const View view = view_of(x);
    for (int k = 0; k < 16; k++)
        view.data[k] = expf(in[k * n + i]);
    out[i] = x[n % 16];
}

// refused: `view` keeps the address of `x`
static __global__ void binds_view(ARGUMENTS)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float x[16];
    View view;
    view.bind(x);
    for (int k = 0; k < 16; k++)
        x[k] = expf(in[k * n + i]);
    out[i] = view.data[n % 16];
}

// refused: needs the `bits` of the last
static __global__ void sets_one_bit_field(ARGUMENTS)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    Bits bits;
    bits.low = in[i] > 9;
    for (int k = 0; k < 16; k++) {
        bits.high = k;
        out[k * n + i] = expf(bits.low + bits.high);
    }
}

// refused: makes a `Tally`, whose destructor
static __global__ void destroys_temporary(ARGUMENTS)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    const bool counts = Tally{out + 16 * n}.total;
    for (int k = 0; k < 16; k++)
        out[k * n + i] = expf(in[k * n + i] + counts);
}

// refused: another build may run code
static __global__ void checks_inside_loop(ARGUMENTS)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    for (int k = 0; k < 16; k++) {
        out[k * n + i] = expf(in[k * n + i]);
        if (k)
            CHECK(out[i] += out[k * n + i]);
    }
}

// refused: `tracked` has preprocessor lines
static __global__ void calls_variant(ARGUMENTS)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    for (int k = 0; k < 16; k++)
        out[k * n + i] = tracked(in[k * n + i], out + 16 * n + i);
}

// refused: cannot tell what its accesses through `out` reach
static __global__ void scatters_by_value(ARGUMENTS)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    for (int k = 0; k < 16; k++)
        out[(k + (int)in[k * n + i]) * n + i] += expf(in[k * n + i]);
}

// refused: `halvings` calls itself
static __global__ void recurses(ARGUMENTS)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    for (int k = 0; k < 16; k++)
        out[k * n + i] = expf(halvings(in[k * n + i]));
}

// refused: asks for dynamic shared memory
static __global__ void is_throttled(ARGUMENTS)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    for (int k = 0; k < 16; k++)
        out[k * n + i] = expf(in[k * n + i]);
}

// refused: would not be aligned
static __global__ void reads_as_vectors(ARGUMENTS)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float x[16];
    for (int k = 0; k < 16; k++)
        x[k] = expf(in[k * n + i]);
    out[i] = ((float4 *)x)[n % 4].y;
}

// refused: would not be aligned
static __global__ void declares_alignment(ARGUMENTS)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    alignas(16) float x[16];
    for (int k = 0; k < 16; k++)
        x[k] = expf(in[k * n + i]);
    out[i] = last_of(x, n % 16 + 1);
}

// refused: reads the clock
static __global__ void times_itself(ARGUMENTS)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    const long long start = clock64();
    for (int k = 0; k < 16; k++)
        out[k * n + i] = expf(in[k * n + i]);
    out[16 * n + i] = clock64() - start;
}

// refused: index inside a called function
static __global__ void omits_argument(ARGUMENTS)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    for (int k = 0; k < 16; k++)
        out[k * n + i] = expf(shifted(k));
}

// refused: needs the `count` of the last
static __global__ void writes_through_const(ARGUMENTS)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float count = 0;
    for (int k = 0; k < 16; k++)
        out[k * n + i] = expf(bump(count));
}

// refused: needs the `count` of the last
static __global__ void writes_through_old_cast(ARGUMENTS)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float count = 0;
    for (int k = 0; k < 16; k++)
        out[k * n + i] = expf(bump_at(&count));
}

void run(const float *in, float *out, int n, int pitch, int block)
{
    synchronizes<<<n, 64>>>(in, out, n);
    shuffles<<<n, 64>>>(in, out, n);
    has_tile<<<n, 64>>>(in, out, n);
    asks_callee<<<n, 64>>>(in, out, n);
    names_global_index<<<n, 64>>>(in, out, n);
    prints<<<n, 64>>>(in, out, n);
    has_variants<<<n, 64>>>(in, out, n);
    stores_and_returns<<<n, 64>>>(in, out, n);
    guard_with_effect<<<n, 64>>>(in, out, n);
    recurs<<<n, 64>>>(in, out, n);
    scans<<<n, 64>>>(in, out, n);
    overlaps_rows<<<n, 64>>>(in, out, n);
    may_have_no_pitch<<<n, 64>>>(in, out, n, pitch);
    may_alias<<<n, 64>>>(in, out, n);
    stops_early<<<n, 64>>>(in, out, n);
    calls_once<<<n, 64>>>(in, out, n);
    is_one_chain<<<n, 64>>>(in, out, n);
    points_into_array<<<n, 64>>>(in, out, n);
    adds_stored_products<<<n, 64>>>(in, out, n);
    is_too_large<<<n, 64>>>(in, out, n);
    changes_parameter<<<n, 64>>>(in, out, n);
    hides_constant<<<n, 64>>>(in, out, n);
    checks_in_debug_builds<<<n, 64>>>(in, out, n);
    clears_what_it_tests<<<n, 64>>>(in, out, n);
    scans_flattened<<<n, 64>>>(in, out, n);
    scans_through_first_row<<<n, 64>>>(in, out, n);
    gets_view<<<n, 64>>>(in, out, n);
    binds_view<<<n, 64>>>(in, out, n);
    sets_one_bit_field<<<n, 64>>>(in, out, n);
    destroys_temporary<<<n, 64>>>(in, out, n);
    checks_inside_loop<<<n, 64>>>(in, out, n);
    calls_variant<<<n, 64>>>(in, out, n);
    scatters_by_value<<<n, 64>>>(in, out, n);
    recurses<<<n, 64>>>(in, out, n);
    is_throttled<<<n, 64, 47000>>>(in, out, n);
    reads_as_vectors<<<n, 64>>>(in, out, n);
    declares_alignment<<<n, 64>>>(in, out, n);
    times_itself<<<n, 64>>>(in, out, n);
    omits_argument<<<n, 64>>>(in, out, n);
    writes_through_const<<<n, 64>>>(in, out, n);
    writes_through_old_cast<<<n, 64>>>(in, out, n);
    has_any_block<<<n, block>>>(in, out, n);
}
