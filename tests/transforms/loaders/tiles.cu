// Ways to write a tiled loop, and to launch it.
#define TILE 8
#define BLOCK 64

static __global__ void bumped_pointers(const float *__restrict__ a, const float *__restrict__ b, float *c, int n)
{
    __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
    const int tx = threadIdx.x, ty = threadIdx.y;
    a += ty * n + tx;
    int offset = ty * TILE + tx;
    float sum = 0;

    for (int left = n; left >= TILE; left -= TILE) {
        a_tile[ty][tx] = *a;
        offset += TILE * TILE; // before its use
        b_tile[ty][tx] = b[offset];
        __syncthreads();
        for (int k = 0; k < TILE; k++)
            sum += a_tile[ty][k] * b_tile[k][tx];
        a += TILE; // after it
        __syncthreads();
    }
    c[ty * TILE + tx] = sum;
}

static __global__ void declared_at_the_top(const float *__restrict__ in, float *out, int n)
{
    __shared__ float tile[2 * BLOCK];
    int t, i, at, count;
    float value, sum;

    sum = out[threadIdx.x];
    typedef unsigned index_t;
    count = (n + BLOCK - 1) / BLOCK;
    for (t = 0; t < count; t++) {
        at = t * BLOCK + (index_t)threadIdx.x;
        value = 1;
        if (at < n)
            value = in[at];
        for (i = threadIdx.x; i < 2 * BLOCK; i += BLOCK)
            tile[i] = value;
        __syncthreads();
        for (i = 0; i < BLOCK; i++)
            sum += tile[i + threadIdx.x];
        __syncthreads();
    }
    out[threadIdx.x] = sum;
}

static __global__ void steps_in_declarations(const float *__restrict__ in, float *out, int n)
{
    __shared__ float tile[BLOCK];
    const int own = threadIdx.x, mirror = BLOCK - 1 - threadIdx.x;
    float sum = 0;
    int k = 0, skipped = 0;

    while (k < n / BLOCK) {
        const int j = k++;
        if (j > 0 && own < n - BLOCK)
            tile[own] = in[j * BLOCK + skipped + own];
        else
            tile[own] = 0;
        __syncthreads();
        const int before = skipped++;
        sum += tile[mirror] * before;
        __syncthreads();
    }
    out[mirror] = sum;
}

static __global__ void first_barrier_orders_more(const float *__restrict__ in, float *out, int n)
{
    __shared__ float tile[BLOCK];
    float sum = 0;

    for (int k = 0; k < n / BLOCK; k++) {
        out[threadIdx.x] = sum;
        __syncthreads();
        sum += out[threadIdx.x ^ 32];
        tile[threadIdx.x] = in[k * BLOCK + threadIdx.x];
        __syncthreads();
        sum += tile[BLOCK - 1 - threadIdx.x];
    }
}

static __global__ void overwritten_in_an_inner_loop(const float *__restrict__ in, float *out, int n)
{
    __shared__ float tile[BLOCK][5];
    float sum = 0;

    for (int k = 0; k < n / BLOCK; k++) {
        for (int j = 0; j < 4; j++) {
            tile[threadIdx.x][j] = 0;
            tile[threadIdx.x][j + 1] = in[k * BLOCK + j];
        }
        __syncthreads();
        sum += tile[threadIdx.x ^ 1][threadIdx.x % 5];
        __syncthreads();
    }
    out[threadIdx.x] = sum;
}

static __global__ void read_as_vectors(const float *__restrict__ in, float *out, int n)
{
    __shared__ __align__(16) float tile[BLOCK + 4];
    float sum = 0;

    for (int k = 0; k < n / BLOCK; k++) {
        const float value = in[k * BLOCK + threadIdx.x];
        tile[threadIdx.x] = value;
        __syncthreads();
        for (int i = 0; i < 2; i++) {
            const float4 value = reinterpret_cast<float4 *>(tile)[threadIdx.x / 8 + i];
            sum += value.x * value.y + value.z * value.w;
        }
        __syncthreads();
    }
    out[threadIdx.x] = sum;
}

static __global__ void padded_and_defined_below(const float *__restrict__ in, float *out, int n);

void run(const float *a, const float *b, float *c, int n)
{
    dim3 square(TILE, TILE);
    bumped_pointers<<<1, square>>>(a, b, c, n);
    declared_at_the_top<<<1, BLOCK>>>(a, c, n);
    steps_in_declarations<<<1, BLOCK>>>(a, c, n);
    first_barrier_orders_more<<<1, BLOCK>>>(a, c, n);
    overwritten_in_an_inner_loop<<<1, BLOCK>>>(a, c, n);
    read_as_vectors<<<1, BLOCK>>>(a, c, n);
    padded_and_defined_below<<<1, dim3(10, 5)>>>(a, c, n);
}

static __global__ void padded_and_defined_below(const float *__restrict__ in, float *out, int n)
{
    __shared__ float tile[5][10];
    float sum = 0;

    for (int k = 0; k < n / 50; k++) {
        tile[threadIdx.y][threadIdx.x] = in[(k * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x];
        __syncthreads();
        sum += tile[4 - threadIdx.y][9 - threadIdx.x];
        __syncthreads();
    }
    out[threadIdx.y * 10 + threadIdx.x] = sum;
}
