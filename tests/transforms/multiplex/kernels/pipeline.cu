#define N 64

static __device__ float polished(float v)
{
    for (int i = 0; i < 8; i++)
        v = 0.5f * v + 0.25f / (1.0f + v * v);
    return v;
}

// becomes: const dim3 gridDim(n_blocks*__syncthreads_count(1) > 16 * 4*end_turn*finish();*if (column >= columns)
static __global__ void __launch_bounds__(64, 4) leaves_early(float *x, int rows, int columns)
{
    __shared__ float tile[4][16];
    const int row = blockIdx.y * 4 + threadIdx.y, column = blockIdx.x * 16 + threadIdx.x;
    if (blockIdx.x % 3 == 1)
        return;
    tile[threadIdx.y][threadIdx.x] = row < rows && column < columns ? x[row * columns + column] : 0.0f;
    __syncthreads();
    float v = tile[3 - threadIdx.y][15 - threadIdx.x] + gridDim.x + threadIdx.z * blockDim.z;
    if (column >= columns)
        return;
    if (row < rows)
        x[row * columns + column] = polished(v);
}

// becomes: for (int k*take_turn*else*end_turn*polished*    }
template <int SIZE>
static __global__ void turn_in_each_iteration(const float *x, float *y, int n)
{
    __shared__ float tile[SIZE];
    float v = 0.0f;
    for (int k = 0; k < n % 5; k++) {
        if (k > 0 && threadIdx.x < n)
            tile[threadIdx.x] = x[threadIdx.x] + v;
        else
            tile[threadIdx.x] = blockIdx.x;
        __syncthreads();
        v += tile[SIZE - 1 - threadIdx.x];
        __syncthreads();
        v = polished(v);
    }
    y[blockIdx.x * SIZE + threadIdx.x] = v;
}

// becomes: take_turn*for (int k*    }?    pair.end_turn
static __global__ void iterations_differ_by_block(float *x)
{
    __shared__ float tile[N];
    float v = polished(polished(polished(polished(x[blockIdx.x * N + threadIdx.x]))));
    for (int k = 0; k < blockIdx.x % 3; k++) {
        tile[threadIdx.x] = v;
        __syncthreads();
        v += tile[N - 1 - threadIdx.x];
        __syncthreads();
    }
    x[blockIdx.x * N + threadIdx.x] = v;
}

// becomes: take_turn*polished(v);?    if (t % 2)*end_turn
static __global__ void half_is_kept(float *x)
{
    __shared__ float tile[N];
    const int t = threadIdx.x;
    float v = polished(x[blockIdx.x * N + t]);
    tile[t] = v;
    v = polished(v);
    if (t % 2)
        tile[t] = v;
    __syncthreads();
    x[blockIdx.x * N + t] = tile[N - 1 - t];
}

// becomes: static_assert(N == 64 && STEP == 3 && sizeof(tile) == 256,*take_turn*end_turn*polished*    }
static __global__ void permuted_each_time(float *x)
{
    __shared__ float tile[N];
    constexpr int STEP = 3, ROUNDS = 2;
    const int slot = threadIdx.x * STEP;
    float v = x[blockIdx.x * N + threadIdx.x];
    for (int k = 0; k < ROUNDS; k++) {
        tile[(slot + k) % N] = v;
        __syncthreads();
        v = tile[threadIdx.x];
        __syncthreads();
        v = polished(v);
    }
    x[blockIdx.x * N + threadIdx.x] = v;
}

static __device__ float summed(float *line, float v)
{
    line[threadIdx.x] = v;
    for (int step = blockDim.x / 2; step > 0; step /= 2) {
        __syncthreads();
        if (threadIdx.x < step)
            line[threadIdx.x] += line[threadIdx.x + step];
    }
    __syncthreads();
    return line[0];
}

// becomes: take_turn*summed(*end_turn*sync*polished*take_turn*summed(*end_turn
static __global__ void dynamic_and_called(float *x)
{
    extern __shared__ float line[];
    float v = summed(line, x[blockIdx.x * blockDim.x + threadIdx.x]);
    __syncthreads();
    v = polished(v + threadIdx.x);
    v = summed(line, v);
    x[blockIdx.x * blockDim.x + threadIdx.x] = v;
}

// refused: a second block would mostly wait
static __global__ void whole_life(float *x)
{
    __shared__ float tile[N];
    tile[threadIdx.x] = x[blockIdx.x * N + threadIdx.x];
    __syncthreads();
    float v = tile[N - 1 - threadIdx.x];
    x[blockIdx.x * N + threadIdx.x] = polished(v) + tile[0];
}

// becomes: take_turn();?    for (int k*    }?    pair.end_turn
static __global__ void other_half_is_carried(float *x)
{
    __shared__ float tile[2 * N];
    float v = x[blockIdx.x * N + threadIdx.x];
    for (int k = 0; k < 8; k++) {
        tile[k % 2 * N + threadIdx.x] = v;
        __syncthreads();
        v += tile[(k ? 1 - k % 2 : 0) * N + threadIdx.x];
    }
    x[blockIdx.x * N + threadIdx.x] = polished(v);
}

// refused: some threads may return on line
static __global__ void threads_leave(float *x)
{
    __shared__ float tile[N];
    if (threadIdx.x > 40)
        return;
    tile[threadIdx.x] = x[blockIdx.x * N + threadIdx.x];
    __syncthreads();
    float v = tile[N - 1 - threadIdx.x];
    x[blockIdx.x * N + threadIdx.x] = polished(v);
}

// refused: before it has taken all its turns
static __global__ void leaves_in_turn(float *x)
{
    __shared__ float tile[N];
    tile[threadIdx.x] = x[blockIdx.x * N + threadIdx.x];
    __syncthreads();
    float v = tile[N - 1 - threadIdx.x];
    if (blockIdx.x == 2)
        return;
    v += tile[0];
    x[blockIdx.x * N + threadIdx.x] = polished(v);
}

static __device__ int own_place() { return blockIdx.x * N + threadIdx.x; }

// refused: reads `blockIdx.x`
static __global__ void index_in_callee(float *x)
{
    __shared__ float tile[N];
    tile[threadIdx.x] = x[blockIdx.x * N + threadIdx.x];
    __syncthreads();
    float v = tile[N - 1 - threadIdx.x];
    x[own_place()] = polished(v);
}

__device__ void meet() { __syncthreads(); }

// refused: `meet` has a barrier, and other code may call it
static __global__ void barrier_of_others(float *x)
{
    __shared__ float tile[N];
    tile[threadIdx.x] = x[blockIdx.x * N + threadIdx.x];
    __syncthreads();
    float v = tile[N - 1 - threadIdx.x];
    meet();
    x[blockIdx.x * N + threadIdx.x] = polished(v);
}

// refused: has to be a plain `__syncthreads()`
static __global__ void votes(float *x)
{
    __shared__ float tile[N];
    tile[threadIdx.x] = x[blockIdx.x * N + threadIdx.x];
    __syncthreads();
    float v = tile[N - 1 - threadIdx.x];
    v += __syncthreads_count(v > 0);
    x[blockIdx.x * N + threadIdx.x] = polished(v);
}

// refused: may wait for another block
static __global__ void waits_for_neighbour(float *x, volatile int *flags)
{
    __shared__ float tile[N];
    tile[threadIdx.x] = x[blockIdx.x * N + threadIdx.x];
    __syncthreads();
    float v = tile[N - 1 - threadIdx.x];
    while (!flags[blockIdx.x + 1])
        continue;
    x[blockIdx.x * N + threadIdx.x] = polished(v);
}

// refused: may wait for another block
static __global__ void takes_lock(float *x, int *lock)
{
    __shared__ float tile[N];
    tile[threadIdx.x] = x[blockIdx.x * N + threadIdx.x];
    __syncthreads();
    float v = tile[N - 1 - threadIdx.x];
    while (atomicCAS(lock, 0, 1))
        continue;
    x[blockIdx.x * N + threadIdx.x] = polished(v);
}

// refused: not all are in view
__global__ void seen_elsewhere(float *x)
{
    __shared__ float tile[N];
    tile[threadIdx.x] = x[blockIdx.x * N + threadIdx.x];
    __syncthreads();
    float v = tile[N - 1 - threadIdx.x];
    x[blockIdx.x * N + threadIdx.x] = polished(v);
}

// refused: whole warps and at most 512 threads, not 48
static __global__ void part_of_warp(float *x)
{
    __shared__ float tile[N];
    tile[threadIdx.x] = x[blockIdx.x * N + threadIdx.x];
    __syncthreads();
    float v = tile[N - 1 - threadIdx.x];
    x[blockIdx.x * N + threadIdx.x] = polished(v);
}

// refused: at most 512 threads, not 1024
static __global__ void too_large(float *x)
{
    __shared__ float tile[N];
    tile[threadIdx.x] = x[blockIdx.x * N + threadIdx.x];
    __syncthreads();
    float v = tile[N - 1 - threadIdx.x];
    x[blockIdx.x * N + threadIdx.x] = polished(v);
}

// refused: needs one block
static __global__ void any_block(float *x)
{
    __shared__ float tile[N];
    tile[threadIdx.x] = x[blockIdx.x * N + threadIdx.x];
    __syncthreads();
    float v = tile[N - 1 - threadIdx.x];
    x[blockIdx.x * N + threadIdx.x] = polished(v);
}

// refused: no side effect in or on its grid
static __global__ void counted_grid(float *x)
{
    __shared__ float tile[N];
    tile[threadIdx.x] = x[blockIdx.x * N + threadIdx.x];
    __syncthreads();
    float v = tile[N - 1 - threadIdx.x];
    x[blockIdx.x * N + threadIdx.x] = polished(v);
}

static __global__ void declared_twice(float *x);

// refused: is declared more than once
static __global__ void declared_twice(float *x)
{
    __shared__ float tile[N];
    tile[threadIdx.x] = x[blockIdx.x * N + threadIdx.x];
    __syncthreads();
    float v = tile[N - 1 - threadIdx.x];
    x[blockIdx.x * N + threadIdx.x] = polished(v);
}

// refused: cannot follow a default argument
static __global__ void default_argument(float *x, int unused = 0)
{
    __shared__ float tile[N];
    tile[threadIdx.x] = x[blockIdx.x * N + threadIdx.x];
    __syncthreads();
    float v = tile[N - 1 - threadIdx.x];
    x[blockIdx.x * N + threadIdx.x] = polished(v);
}

#define SKEWED(i) ((i) % N)

// refused: depends on `SKEWED(
static __global__ void padded_by_macro(float *x)
{
    __shared__ float tile[N];
    float v = x[blockIdx.x * N + threadIdx.x];
    for (int k = 0; k < 3; k++) {
        tile[SKEWED(threadIdx.x + k)] = v;
        __syncthreads();
        v = tile[threadIdx.x];
        __syncthreads();
        v = polished(v);
    }
    x[blockIdx.x * N + threadIdx.x] = polished(v);
}

struct Status {
    volatile int is_ready;
};

// refused: wait for another block
static __global__ void looks_back(float *x, Status *status)
{
    __shared__ float tile[N];
    tile[threadIdx.x] = x[blockIdx.x * N + threadIdx.x];
    __syncthreads();
    while (blockIdx.x && !status[blockIdx.x - 1].is_ready)
        continue;
    float v = tile[N - 1 - threadIdx.x];
    x[blockIdx.x * N + threadIdx.x] = polished(v);
}

// refused: wait for another block
static __global__ void spins_on_a_fence(float *x, int *flags)
{
    __shared__ float tile[N];
    tile[threadIdx.x] = x[blockIdx.x * N + threadIdx.x];
    __syncthreads();
    while (blockIdx.x && !flags[blockIdx.x - 1])
        __threadfence();
    float v = tile[N - 1 - threadIdx.x];
    x[blockIdx.x * N + threadIdx.x] = polished(v);
}

static __device__ int first_of(int block = blockIdx.x)
{
    return block * N;
}

// refused: a default argument reads `blockIdx.x`
static __global__ void index_by_default(float *x)
{
    __shared__ float tile[N];
    x[first_of() + threadIdx.x] *= 2.0f;
    tile[threadIdx.x] = x[blockIdx.x * N + threadIdx.x];
    __syncthreads();
    float v = tile[N - 1 - threadIdx.x];
    x[blockIdx.x * N + threadIdx.x] = polished(v);
}

// refused: a lambda reads `blockIdx.y`
static __global__ void index_in_lambda(float *x)
{
    __shared__ float tile[N];
    x += [] { return blockIdx.y; }();
    tile[threadIdx.x] = x[blockIdx.x * N + threadIdx.x];
    __syncthreads();
    float v = tile[N - 1 - threadIdx.x];
    x[blockIdx.x * N + threadIdx.x] = polished(v);
}

// refused: no side effect in or on its grid
static __global__ void grid_changed_by_argument(float *x, int)
{
    __shared__ float tile[N];
    tile[threadIdx.x] = x[blockIdx.x * N + threadIdx.x];
    __syncthreads();
    float v = tile[N - 1 - threadIdx.x];
    x[blockIdx.x * N + threadIdx.x] = polished(v);
}

template <bool IS_MEAN>
static __device__ float scale_of()
{
    if constexpr (IS_MEAN)
        return 1.0f / gridDim.x;
    return 1.0f;
}

// refused: `scale_of` has an `if constexpr`
static __global__ void grid_in_discarded_branch(float *x)
{
    __shared__ float tile[N];
    tile[threadIdx.x] = x[blockIdx.x * N + threadIdx.x] * scale_of<false>();
    __syncthreads();
    float v = tile[N - 1 - threadIdx.x];
    x[blockIdx.x * N + threadIdx.x] = polished(v);
}

void run(float *x, float *y, int rows, int columns)
{
    const dim3 grid((columns + 15) / 16, (rows + 3) / 4), block(16, 4);
    const int threads = 96;
    leaves_early<<<grid, block>>>(x, rows, columns);
    turn_in_each_iteration<N><<<dim3(rows), N>>>(x, y, columns);
    iterations_differ_by_block<<<ceil(rows / 2.0), N>>>(x);
    permuted_each_time<<<dim3(rows, 1, 1), dim3(N, 1, 1)>>>(x);
    other_half_is_carried<<<rows, N>>>(x);
    half_is_kept << < rows >> 1 | 1, N, 0, 0 >> > (x);
    dynamic_and_called<<<rows, threads, threads * sizeof(float)>>>(x);
}

void run_refused(float *x, int *flags, int n)
{
    whole_life<<<n, N>>>(x);
    threads_leave<<<n, N>>>(x);
    leaves_in_turn<<<n, N>>>(x);
    index_in_callee<<<n, N>>>(x);
    barrier_of_others<<<n, N>>>(x);
    votes<<<n, N>>>(x);
    seen_elsewhere<<<n, N>>>(x);
    declared_twice<<<n, N>>>(x);
    default_argument<<<n, N>>>(x);
    padded_by_macro<<<n, N>>>(x);
    waits_for_neighbour<<<n, N>>>(x, flags);
    takes_lock<<<n, N>>>(x, flags);
    part_of_warp<<<n, 48>>>(x);
    too_large<<<n, 1024>>>(x);
    any_block<<<n, n>>>(x);
    looks_back<<<n, N>>>(x, (Status *)flags);
    spins_on_a_fence<<<n, N>>>(x, flags);
    index_by_default<<<n, N>>>(x);
    index_in_lambda<<<n, N>>>(x);
    grid_changed_by_argument<<<n, N>>>(x, n--);
    grid_in_discarded_branch<<<n, N>>>(x);
    counted_grid<<<n++, N>>>(x);
}
