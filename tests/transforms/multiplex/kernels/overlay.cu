#define N 64
#define SLOW_PATH 0
#define BOTH(a, b) __shared__ float a[N], b[N]

static __device__ float swapped(float *line, float v)
{
    line[threadIdx.x] = v;
    __syncthreads();
    return line[N - 1 - threadIdx.x];
}

// becomes: union {*float a[N];*int b[N];*} overlay;*auto &b = overlay.b; // labels*changes hands*b[t] =
static __global__ void in_sequence(float *x)
{
    __shared__ float a[N];
    static __shared__ int b[N]; // labels
    const int t = threadIdx.x;
    a[t] = x[t];
    __syncthreads();
    float v = a[N - 1 - t];
    b[t] = v > 0;
    __syncthreads();
    x[t] = v + b[N - 1 - t];
}

// becomes: __shared__ float scale[N];*auto &a =*auto &b =*for (*changes hands*swapped(a*changes hands*swapped(b
static __global__ void round_a_loop(float *x, int n)
{
    __shared__ float a[N], scale[N], b[N];
    float v = x[threadIdx.x];
    scale[threadIdx.x] = v;
    for (int i = 0; i < n % 4; i++) {
        v = swapped(a, v);
        v = swapped(b, v) * scale[(threadIdx.x + 1) % N];
    }
    x[threadIdx.x] = v;
}

// becomes: alignas(16) float wide[4 * N];*struct {*short low[N];*short high[N];*} phase2;
static __global__ void two_beside_one(float4 *x)
{
    __shared__ float wide[4 * N];
    __shared__ short low[N], high[N];
    const int t = threadIdx.x;
    reinterpret_cast<float4 *>(wide)[t] = x[t];
    __syncthreads();
    const float v = wide[4 * (N - 1 - t)];
    __syncthreads();
    low[t] = v > 0;
    high[t] = v > 1;
    __syncthreads();
    x[t].x = low[N - 1 - t] + high[t / 2];
}

// becomes: } overlay;*} overlay2;
static __global__ void chain(float *x)
{
    __shared__ float a[N], b[N], c[N], d[N];
    const int t = threadIdx.x;
    a[t] = x[t];
    __syncthreads();
    b[t] = a[N - 1 - t] + a[t];
    __syncthreads();
    c[t] = b[t / 2];
    __syncthreads();
    d[t] = c[t ^ 33];
    __syncthreads();
    x[t] = d[N - 1 - t];
}

// becomes: T tile[SIZE];*T tile2[SIZE];*auto &tile = overlay.tile;*auto &tile = overlay.tile2;
template <typename T, int SIZE>
static __global__ void namesakes(T *x)
{
    T v = x[threadIdx.x];
    {
        __shared__ T tile[SIZE];
        tile[threadIdx.x] = v;
        __syncthreads();
        v = tile[SIZE - 1 - threadIdx.x];
    }
    if (blockIdx.x == 0) {
        __shared__ T tile[SIZE];
        tile[threadIdx.x] = v;
        __syncthreads();
        v += tile[threadIdx.x / 2];
    }
    x[threadIdx.x] = v;
}

// becomes: if (t >= n)?        return;?    a[t] =*changes hands?    b[N - 1 - t] =
static __global__ void under_a_guard(float *x, int n)
{
    __shared__ float a[N], b[N];
    const int t = threadIdx.x;
    if (t < n) {
        a[t] = x[t];
        const float v = a[t];
        b[N - 1 - t] = v;
        x[t] = 2.0f * b[N - 1 - t];
    }
}

// refused: `a` and `b` may be live together
static __global__ void read_again(float *x)
{
    __shared__ float a[N], b[N];
    float v = swapped(a, x[threadIdx.x]);
    v = swapped(b, v);
    x[threadIdx.x] = v + a[0];
}

// refused: `a` and `b` may be live together
static __global__ void carried_round_a_loop(float *x, int n)
{
    __shared__ float a[N], b[N];
    float v = x[threadIdx.x];
    for (int i = 0; i < n; i++) {
        if (i % 2 == 0)
            a[threadIdx.x] = v;
        v += a[threadIdx.x];
        v = swapped(b, v);
        __syncthreads();
    }
    x[threadIdx.x] = v;
}

// refused: `a` and `b` may be live together
static __global__ void refilled_in_part(float *x, int n)
{
    __shared__ float a[N], b[N];
    float v = x[threadIdx.x];
    for (int i = 0; i < n; i++) {
        if (threadIdx.x < N - i)
            a[threadIdx.x] = v;
        v += a[threadIdx.x];
        v = swapped(b, v);
        __syncthreads();
    }
    x[threadIdx.x] = v;
}

// refused: `a` and `b` may be live together
static __global__ void refill_broken_off(float *x, int n)
{
    __shared__ float a[2 * N], b[N];
    float v = x[threadIdx.x];
    for (int i = 0; i < n; i++) {
        for (int k = 0; k < 2; k++) {
            if (k && i)
                break;
            a[k * N + threadIdx.x] = v;
        }
        v += a[N + threadIdx.x];
        v = swapped(b, v);
        __syncthreads();
    }
    x[threadIdx.x] = v;
}

// refused: `a` and `b` may be live together
static __global__ void swapped_pointers(float *x, int n)
{
    __shared__ float a[N], b[N];
    float *from = a, *to = b;
    from[threadIdx.x] = x[threadIdx.x];
    for (int i = 0; i < n; i++) {
        __syncthreads();
        to[threadIdx.x] = from[N - 1 - threadIdx.x];
        float *other = from;
        from = to;
        to = other;
    }
    x[threadIdx.x] = from[threadIdx.x];
}

// refused: `a` and `b` may be live together
static __global__ void read_under_another_macro(float *x)
{
    __shared__ float a[N], b[N];
    float v = swapped(a, x[threadIdx.x]);
    v = swapped(b, v);
    x[threadIdx.x] = SLOW_PATH ? a[0] : v;
}

// refused: `a` and `b` may be live together
static __global__ void read_if_the_macro_were_zero(float *x)
{
    __shared__ float a[N], b[N];
    const float *first = a;
    float v = swapped(a, x[threadIdx.x]);
    v = swapped(b, v);
    x[threadIdx.x] = N > 0 ? v : *first;
}

#define RECOMPUTES 1

static __device__ float recalled(const float *line, float v)
{
    if (RECOMPUTES)
        return 2.0f * v;
    return line[threadIdx.x];
}

// refused: `a` and `b` may be live together
static __global__ void switched_off_in_a_callee(float *x)
{
    __shared__ float a[N], b[N];
    float v = swapped(a, x[threadIdx.x]);
    v = swapped(b, v);
    x[threadIdx.x] = recalled(a, v);
}

// refused: `a` and `b` may be live together
static __global__ void warps_apart(float *x)
{
    __shared__ float a[N], b[N];
    if (threadIdx.x < 32) {
        a[threadIdx.x] = x[threadIdx.x];
        x[threadIdx.x] = a[threadIdx.x];
        b[threadIdx.x] = x[threadIdx.x];
        x[threadIdx.x] = b[threadIdx.x];
    }
    x[threadIdx.x] += 1.0f;
}

// refused: stores a pointer in memory
static __global__ void escapes(float *x, float **slot)
{
    __shared__ float a[N], b[N];
    *slot = a;
    x[threadIdx.x] = swapped(b, swapped(a, x[threadIdx.x]));
}

__device__ float unseen(float *);

// refused: the pointer is handed to `unseen`
static __global__ void handed_over(float *x)
{
    __shared__ float a[N], b[N];
    float v = unseen(a);
    x[threadIdx.x] = swapped(b, v);
}

// refused: asynchronous copies
static __global__ void copy_in_flight(float *x)
{
    __shared__ float a[N], b[N];
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"l"(a + threadIdx.x), "l"(x + threadIdx.x));
    x[threadIdx.x] = swapped(b, 1.0f);
}

// refused: named barriers
static __global__ void named_barrier(float *x)
{
    __shared__ float a[N], b[N];
    float v = swapped(a, x[threadIdx.x]);
    asm volatile("bar.sync 1, 64;");
    x[threadIdx.x] = swapped(b, v);
}

// refused: needs a plain declaration
static __global__ void declared_by_macro(float *x)
{
    BOTH(a, b);
    float v = swapped(a, x[threadIdx.x]);
    x[threadIdx.x] = swapped(b, v);
}

// refused: named by a function that it calls
static __global__ void named_in_lambda(float *x)
{
    __shared__ float a[N], b[N];
    auto mirror = [](float v) { return swapped(a, v); };
    float v = mirror(x[threadIdx.x]);
    x[threadIdx.x] = swapped(b, v);
}

// refused: `b` may need a name that is declared below
static __global__ void later_constant(float *x)
{
    __shared__ float a[N];
    float v = swapped(a, x[threadIdx.x]);
    constexpr int LENGTH = N;
    __shared__ float b[LENGTH];
    x[threadIdx.x] = swapped(b, v);
}

struct Cell {
    float value;
    __device__ Cell() {}
};

// refused: has a constructor
static __global__ void constructed(float *x)
{
    __shared__ float a[N];
    __shared__ Cell b[N];
    float v = swapped(a, x[threadIdx.x]);
    x[threadIdx.x] = swapped(&b[0].value, v);
}

// refused: preprocessor lines
static __global__ void other_build(float *x)
{
    __shared__ float a[N], b[N];
    float v = swapped(a, x[threadIdx.x]);
    v = swapped(b, v);
#ifdef CHECKED
    v += a[0];
#endif
    x[threadIdx.x] = v;
}

#ifdef CHECKED
#define CHECK(line, x) (x)[N] = (line)[0]
#else
#define CHECK(line, x)
#endif

// refused: `CHECK` is empty in some builds only
static __global__ void read_by_optional_macro(float *x)
{
    __shared__ float a[N], b[N];
    float v = swapped(a, x[threadIdx.x]);
    v = swapped(b, v);
    CHECK(a, x);
    x[threadIdx.x] = v;
}

#undef assert
#define assert(condition) ((void)0)

// refused: `assert` is empty in this build
static __global__ void read_unless_ndebug(float *x)
{
    __shared__ float a[N], b[N];
    float v = swapped(a, x[threadIdx.x]);
    v = swapped(b, v);
    assert(a[threadIdx.x] == x[threadIdx.x]);
    x[threadIdx.x] = v;
}

// refused: `decltype(a)` would become a reference
static __global__ void type_is_copied(float *x)
{
    __shared__ float a[N], b[N];
    decltype(a) own = {swapped(a, x[threadIdx.x])};
    x[threadIdx.x] = swapped(b, own[0]);
}

void run(float *x, float4 *vectors, double *y, int n)
{
    in_sequence<<<1, N>>>(x);
    round_a_loop<<<1, N>>>(x, n);
    two_beside_one<<<1, N>>>(vectors);
    under_a_guard<<<1, N>>>(x, n);
    chain<<<1, N>>>(x);
    namesakes<float, N><<<1, N>>>(x);
    namesakes<double, 2 * N><<<1, 2 * N>>>(y);
}
