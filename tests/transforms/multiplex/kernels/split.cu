#define N 64

static __device__ float polished(float v)
{
    for (int i = 0; i < 8; i++)
        v = 0.5f * v + 0.25f / (1.0f + v * v);
    return v;
}

// becomes: float table_copies[2][N], tile[4 * N];*auto &table = table_copies[threadIdx.z];*count_copies[2];*take_turn
static __global__ void table_and_scalar(float *x)
{
    __shared__ float table[N], tile[4 * N];
    __shared__ int count;
    const int t = threadIdx.x;
    table[t] = x[blockIdx.x * N + t];
    if (t == 0)
        count = blockIdx.x % 3;
    __syncthreads();
    tile[4 * t] = table[t / 2];
    __syncthreads();
    float v = tile[4 * (N - 1 - t)];
    for (int i = 0; i < count + 2; i++)
        v = polished(v) + table[i];
    x[blockIdx.x * N + t] = v;
}

// refused: a second copy of `table` would be misaligned
static __global__ void odd_table(float *x)
{
    __shared__ __attribute__((aligned(16))) float table[N + 1];
    __shared__ float tile[4 * N];
    table[threadIdx.x] = tile[threadIdx.x] = x[threadIdx.x];
    __syncthreads();
    float v = tile[N - 1 - threadIdx.x];
    x[threadIdx.x] = polished(v) + reinterpret_cast<float4 *>(table)[1].y;
}

// refused: no static array lives so much longer
static __global__ void one_array(float *x)
{
    __shared__ float tile[N];
    tile[threadIdx.x] = x[blockIdx.x * N + threadIdx.x];
    __syncthreads();
    float v = tile[N - 1 - threadIdx.x];
    x[blockIdx.x * N + threadIdx.x] = polished(v);
}

void run(float *x, int n)
{
    table_and_scalar<<<n, N>>>(x);
    odd_table<<<n, N>>>(x);
    one_array<<<n, N>>>(x);
}
