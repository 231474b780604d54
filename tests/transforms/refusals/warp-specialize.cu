// refused: always with one constant block
static __global__ void any_block(const float *a, float *y, int cols)
{
    float sum = 0;
    for (int c = 0; c < cols; c++)
        sum += a[threadIdx.x * cols + c];
    y[threadIdx.x] = sum;
}

// refused: is inside another
static __global__ void two_passes(const float *a, float *y, int cols)
{
    float sum = 0;
    for (int pass = 0; pass < 2; pass++)
        for (int c = 0; c < cols; c++)
            sum += a[threadIdx.x * cols + c];
    y[threadIdx.x] = sum;
}

// refused: declare them `__restrict__`
static __global__ void source_may_be_written(const float *a, float *y, int n)
{
    __shared__ float tile[64];
    for (int i = 0; i < n; i += 64) {
        tile[threadIdx.x] = a[i + threadIdx.x];
        __syncthreads();
        y[i + threadIdx.x] = tile[63 - threadIdx.x];
        __syncthreads();
    }
}

// refused: does more than read global memory
static __global__ void carried_into_the_tile(const float *a, float *y, int n)
{
    __shared__ float tile[64];
    float last = 0;
    for (int i = 0; i < n; i += 64) {
        tile[threadIdx.x] = a[i + threadIdx.x] + last;
        __syncthreads();
        last = tile[63 - threadIdx.x];
        __syncthreads();
    }
    y[threadIdx.x] = last;
}

// refused: a counted barrier would wait for it
static __global__ void leaves_early(const float *a, float *y, int n)
{
    __shared__ float tile[64];
    if (threadIdx.x >= n)
        return;
    float sum = 0;
    for (int i = 0; i < n; i += 64) {
        tile[threadIdx.x] = a[i];
        __syncthreads();
        sum += tile[0];
        __syncthreads();
    }
    y[threadIdx.x] = sum;
}

// refused: that only the loop's filling and computing name
static __global__ void tile_outlives_the_loop(const float *a, float *y, int n)
{
    __shared__ float tile[64];
    float sum = 0;
    for (int i = 0; i < n; i += 64) {
        tile[threadIdx.x] = a[i + threadIdx.x];
        __syncthreads();
        sum += tile[0];
        __syncthreads();
    }
    y[threadIdx.x] = sum + tile[1];
}

// refused: carries a thread's own value
static __global__ void growing_step(const float *a, float *y, int n)
{
    __shared__ float tile[64];
    float sum = 0;
    int at = threadIdx.x;
    for (int i = 0; i < n; i++) {
        tile[threadIdx.x] = a[at];
        __syncthreads();
        sum += tile[0];
        at += i;
        __syncthreads();
    }
    y[threadIdx.x] = sum;
}

// refused: uses a variable that changes further on
static __global__ void taken_before_the_loop(const float *a, float *y, int n)
{
    __shared__ float tile[64];
    float sum = 0;
    const int at = n + threadIdx.x;
    for (; n > 0; n--) {
        tile[threadIdx.x] = a[at];
        __syncthreads();
        sum += tile[0];
        __syncthreads();
    }
    y[threadIdx.x] = sum;
}

// refused: may keep a pointer or a reference
static __global__ void changed_by_a_lambda(const float *a, float *y, int n)
{
    __shared__ float tile[64];
    float sum = 0;
    int first = 0;
    auto advance = [&] { first += 64; };
    for (int i = 0; i < n; i++) {
        tile[threadIdx.x] = a[first + threadIdx.x];
        __syncthreads();
        sum += tile[0];
        advance();
        __syncthreads();
    }
    y[threadIdx.x] = sum;
}

// refused: another instantiation may run other code
template <bool MEETS_AGAIN>
static __global__ void discarded_barrier(const float *a, float *y, int n)
{
    __shared__ float tile[64];
    float sum = 0;
    for (int i = 0; i < n; i += 64) {
        tile[threadIdx.x] = a[i + threadIdx.x];
        __syncthreads();
        sum += tile[0];
        if constexpr (MEETS_AGAIN)
            __syncthreads();
        __syncthreads();
    }
    y[threadIdx.x] = sum;
}

// refused: so loaders could not work ahead
static __global__ void filled_once(const float *a, float *y)
{
    __shared__ float tile[64];
    tile[threadIdx.x] = a[threadIdx.x];
    __syncthreads();
    y[threadIdx.x] = tile[63 - threadIdx.x];
}

// refused: with literals, macros or `const` integers
static __global__ void block_in_a_variable(const float *a, float *y, int cols)
{
    float sum = 0;
    for (int c = 0; c < cols; c++)
        sum += a[threadIdx.x * cols + c];
    y[threadIdx.x] = sum;
}

void run(const float *a, float *y, int n, int threads)
{
    int usual = 64;
    block_in_a_variable<<<1, usual>>>(a, y, n);
    growing_step<<<1, 64>>>(a, y, n);
    taken_before_the_loop<<<1, 64>>>(a, y, n);
    changed_by_a_lambda<<<1, 64>>>(a, y, n);
    discarded_barrier<false><<<1, 64>>>(a, y, n);
    filled_once<<<1, 64>>>(a, y);
    any_block<<<1, threads>>>(a, y, n);
    two_passes<<<1, 64>>>(a, y, n);
    source_may_be_written<<<1, 64>>>(a, y, n);
    carried_into_the_tile<<<1, 64>>>(a, y, n);
    leaves_early<<<1, 64>>>(a, y, n);
    tile_outlives_the_loop<<<1, 64>>>(a, y, n);
}
