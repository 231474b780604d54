// The emulator's benchmark kernels. Each takes three n x n matrices and runs in blocks of 32 x 8 or 16 x 16.

extern "C" __global__ void matmul_naive(const float *a, const float *b, float *c, int n)
{
    int row = blockIdx.y * blockDim.y + threadIdx.y, col = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0.0f;
    for (int k = 0; k < n; k++)
        sum += a[row * n + k] * b[k * n + col];
    c[row * n + col] = sum;
}

extern "C" __global__ void matmul_tiled(const float *a, const float *b, float *c, int n)
{
    __shared__ float a_tile[16][16], b_tile[16][16];
    int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 16 + y, col = blockIdx.x * 16 + x;
    float sum = 0.0f;
    for (int k0 = 0; k0 < n; k0 += 16) {
        a_tile[y][x] = a[row * n + k0 + x];
        b_tile[y][x] = b[(k0 + y) * n + col];
        __syncthreads();
        for (int k = 0; k < 16; k++)
            sum += a_tile[y][k] * b_tile[k][x];
        __syncthreads();
    }
    c[row * n + col] = sum;
}

// Uncoalesced: lanes walk down a column.
extern "C" __global__ void matmul_strided(const float *a, const float *b, float *c, int n)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x, col = blockIdx.y * blockDim.y + threadIdx.y;
    float sum = 0.0f;
    for (int k = 0; k < n; k++)
        sum += a[row * n + k] * b[k * n + col];
    c[row * n + col] = sum;
}

// Touches each element about once, so seeding and new pages weigh most.
extern "C" __global__ void stencil(const float *a, const float *b, float *c, int n)
{
    int row = blockIdx.y * blockDim.y + threadIdx.y, col = blockIdx.x * blockDim.x + threadIdx.x;
    if (row > 0 && row < n - 1 && col > 0 && col < n - 1)
        c[row * n + col] = 0.25f * (a[(row - 1) * n + col] + a[(row + 1) * n + col] + a[row * n + col - 1] +
                                    a[row * n + col + 1]) + b[row * n + col];
}

// Arithmetic in a loop that lanes leave at different times.
extern "C" __global__ void escape_time(const float *a, const float *b, float *c, int n)
{
    int i = (blockIdx.y * blockDim.y + threadIdx.y) * n + blockIdx.x * blockDim.x + threadIdx.x;
    float re = 0.4f * a[i], im = 0.4f * b[i], x = 0.0f, y = 0.0f;
    int steps = 0;
    for (; steps < 200 && x * x + y * y < 4.0f; steps++) {
        float next = x * x - y * y + re;
        y = 2.0f * x * y + im;
        x = next;
    }
    c[i] = steps;
}
