// Ways of writing a large computation, each small enough to verify quickly. All are split with --partitions.
#define N 10
#define AT(k) ((k) * n + i)
#define UNROLL _Pragma("unroll")
#define real float
struct Slopes { real of[N]; __device__ real &operator[](int k) { return of[k]; } };
struct Rows { real *data; int pitch; __device__ real &operator()(int k, int i) const { return data[k * pitch + i]; } };
enum { FUEL, OXYGEN, WATER, N_NAMED };
__constant__ int partner[N] = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3};

static __device__ real soft(real x) { return x / (1 + fabsf(x)); }
static __device__ void split(real x, real *low, real &high) { *low = soft(x - 1); high = soft(x + 1); }
static __device__ real spread(const real *values, int count)
{
    real widest = 0;
    for (int k = 1; k < count; k++)
        widest = fmaxf(widest, fabsf(values[k] - values[0]));
    return widest;
}

// Declarations first, as in old C, with a guard around the rest and a block that is no whole number of warps.
static __global__ void old_style(const real *__restrict__ in, real *__restrict__ out, int n)
{
    int i, j, k; /* the point, and two species */
    real x[N], total, term;

    i = blockIdx.x * blockDim.x;
    i += threadIdx.x;
    if (i < n) {
        for (k = 0; k < N; k++)
            x[k] = soft(in[AT(k)]);
        total = 0;
        for (k = 0; k < N; k++) {
            term = 1;
            for (j = 0; j < N; j++)
                term += soft(x[j] - x[k]);
            total += term * x[k]; // in order
        }
        out[i] = total;
        // nothing follows
    }
}

// Two dimensions, a template, a return that depends on the work so far, and an update in place.
template <typename T, int COUNT>
static __global__ void __launch_bounds__(128) planar(T *state, int width, int height)
{
    const int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
    if (column >= width || row >= height)
        return;
    state += (row * width + column) * COUNT;
    T old[COUNT];
    for (int k = 0; k < COUNT; k++)
        old[k] = state[k];
    const T gap = old[0] / old[1];
    if (gap > 1)
        return;
    for (int k = 0; k < COUNT; k++) {
        if (k == 2)
            continue;
        state[k] = gap + old[COUNT - 1 - k] / (3 + old[k] * old[k]);
    }
}

// Reactions in braces, named subscripts, a zeroed array, and a table that says where to add.
static __global__ void reactions(const real *__restrict__ in, real *__restrict__ out, int n)
{
    const size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
    if (i >= n) return;
    if (in[i] < -1) { // nothing burns here
        for (int k = 0; k < N; k++)
            out[k * (size_t)n + i] = 0;
        return;
    }
    real c[N], rate[N] = {0};
    for (int k = 0; k < N; ++k) c[k] = soft(in[k * (size_t)n + i]);
    const auto heat = soft(spread(c, N));

    // Burning.
    {
        const real forward = soft(c[FUEL] * c[OXYGEN]), backward = soft(c[WATER] + heat);
        const real net = heat * (forward - backward);
        rate[FUEL] -= net;
        rate[WATER] += net;
    }
    {
        real forward, backward; // from a helper
        split(c[3] + c[4], &forward, backward);
        const real net = forward - backward;
        rate[OXYGEN] -= net;
        rate[5] += 2 * net;
    }
    {
        const real forward = soft(soft(c[6]) + c[7]), backward = soft(soft(c[8]) - c[9]);
        rate[FUEL] += forward;
        rate[9] -= backward;
    }
    for (int r = 0; r < N; r++) {
        const real net = soft(c[r] * c[partner[r]]);
        rate[partner[r]] += net;
    }
    for (int k = 0; k < N; k++)
        out[k * (size_t)n + i] = rate[k];
}

// Steps in time around loops over a state, which lives on from step to step.
static __global__ void march(const real *__restrict__ in, real *__restrict__ out, int n, int n_steps)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    real y[N], elapsed = 0;
    Slopes slopes;
    UNROLL
    for (int k = 0; k < N; k++)
        y[k] = in[AT(k)];
    for (int step = 0; step < n_steps % 4; step++) {
        for (int k = 0; k < N; k++)
            slopes[k] = soft(y[(k + 1) % N] - y[k] + elapsed);
        for (int k = 0; k < N; k++)
            y[k] += 0.5f * slopes[k];
        elapsed += soft(y[0]);
    }
    for (int k = 1; k <= N - 1; k++)
        out[AT(k)] = y[k] + elapsed;
}

#define MIX(a, b) first += soft(a * b); second -= soft(a - b);

// Straight code in a loop over points, with records, pointers and macros.
static __global__ void sweep(const real *__restrict__ in, const int *__restrict__ choice, float2 *__restrict__ out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    const int stride = blockDim.x * gridDim.x;
    while (i < n) {
        const real a = soft(in[AT(0)]), b = soft(in[AT(1)]), c = soft(in[AT(2)]), d = soft(in[AT(3)]);
        const real *picked = soft(a + d) > 0.25f ? in + n : in;
        real first = 0, second = 0;
        float2 pair = make_float2(soft(a - c), soft(b - d));
        pair.y += soft(c + choice[i] % 3);
        MIX(a, b)
        MIX(c, d)
        const real e = soft(soft(picked[i]) + pair.x), f = soft(soft(a * d) - pair.y), g = soft(soft(b * c) + pair.x);
        out[i] = make_float2(first + e, second + f * g);
        i += stride;
    }
}

// Products that are added in the next loop, and a pitch that only the launch shows to be no zero.
static __global__ void normalize(const real *__restrict__ in, real *__restrict__ out, int n, int pitch)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    real moles[N];
    for (int k = 0; k < N; k++)
        moles[k] = in[AT(k)] * partner[k];
    real total = 0;
    for (int k = 0; k < N; k++)
        total += moles[k];
    for (int k = 0; k < N; k++)
        out[k * pitch + i] = soft(soft(moles[k] * moles[N - 1 - k]) / total) + soft(soft(total * k));
}

// Too much for 32 points at a time; and a view of the output.
static __global__ void roomy(const real *__restrict__ in, real *__restrict__ out, int n)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    real x[40 * N];
    for (int k = 0; k < N; k++)
        x[40 * k] = in[AT(k)];
    const Rows rows = {out, n};
    for (int k = 0; k < N; k++)
        rows(k, i) = soft(x[40 * (N - 1 - k)]);
}

// Other files may launch this one, so it stays, and gets a partitioned copy.
__global__ void exported(const real *__restrict__ in, real *__restrict__ out, int n)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        real x[N];
        for (int k = 0; k < N; k++)
            x[k] = in[AT(k)];
        for (int k = 0; k < N; k++)
            out[AT(k)] = soft(x[k] + x[N - 1 - k]);
    }
}

void run(const real *in, const int *choice, real *out, float2 *pairs, double *state, int n, int height, int n_steps)
{
    const dim3 tile(16, 4);
    old_style<<<(n + 49) / 50, 50>>>(in, out, n);
    planar<double, 9><<<dim3((n + 15) / 16, (height + 3) / 4), tile>>>(state, n, height);
    reactions<<<(n + 63) / 64, 64, 0, 0>>>(in, out, n);
    march<<<(n + 31) / 32, 32>>>(in, out, n, n_steps);
    sweep<<<2, 64>>>(in, choice, pairs, n);
    int threads = 64, blocks = (n + threads - 1) / threads;
    normalize<<<blocks, threads>>>(in, out, n, n + 3);
    roomy<<<blocks, threads>>>(in, out, n);
    exported<<<(n + 63) / 64, 64>>>(in, out, n);
}
