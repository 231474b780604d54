// refused: make it a multiple of 32
static __global__ void odd_block(const float *a, float *y, int cols)
{
    float sum = 0;
    for (int c = 0; c < cols; c++)
        sum += a[threadIdx.x * cols + c];
    y[threadIdx.x] = sum;
}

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

// refused: uses a variable that changes further on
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

void run(const float *a, float *y, int n, int threads)
{
    odd_block<<<1, 100>>>(a, y, n);
    any_block<<<1, threads>>>(a, y, n);
    two_passes<<<1, 64>>>(a, y, n);
    source_may_be_written<<<1, 64>>>(a, y, n);
    carried_into_the_tile<<<1, 64>>>(a, y, n);
    leaves_early<<<1, 64>>>(a, y, n);
    tile_outlives_the_loop<<<1, 64>>>(a, y, n);
}
