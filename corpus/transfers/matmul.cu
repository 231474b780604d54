// Strided tiles: C = A B for n x cols and cols x n, tiled by hand.
#define TILE 16

static __global__ void matmul(const float *a, const float *b, float *c, int n, int cols)
{
    const int tx = threadIdx.x, ty = threadIdx.y;
    const int row = blockIdx.y * TILE + ty, col = blockIdx.x * TILE + tx;
    float sum = 0.0f;

    for (int k0 = 0; k0 < cols; k0 += TILE) {
        __shared__ float a_tile[TILE][TILE];
        __shared__ float b_tile[TILE][TILE];

        // Cells past an edge count as zero.
        a_tile[ty][tx] = row < n && k0 + tx < cols ? a[row * cols + k0 + tx] : 0.0f;
        b_tile[ty][tx] = col < n && k0 + ty < cols ? b[(k0 + ty) * n + col] : 0.0f; // finding: misaligned-access
        __syncthreads();
        for (int k = 0; k < TILE; k++)
            sum += a_tile[ty][k] * b_tile[k][tx];
        __syncthreads();
    }
    if (row < n && col < n)
        c[row * n + col] = sum; // finding: misaligned-access
}

void run(const float *a, const float *b, float *c, int n, int cols)
{
    dim3 grid((n + TILE - 1) / TILE, (n + TILE - 1) / TILE);
    matmul<<<grid, dim3(TILE, TILE)>>>(a, b, c, n, cols);
}

template <typename T>
static T *filled(int count, int period)
{
    T *data;
    cudaMallocManaged(&data, (count + 1) * sizeof(T));
    for (int i = 0; i < count; i++)
        data[i] = i * 7 % period;
    return data;
}

int main()
{
    const int n = 19, sizes[] = {0, 16, 32, 48, 101}; // no tile, one, two, three and many
    for (int cols : sizes) {
        float *a = filled<float>(n * cols, 11), *b = filled<float>(cols * n, 5), *c = filled<float>(n * n, 3);
        run(a, b, c, n, cols);
        if (cudaDeviceSynchronize() != cudaSuccess)
            return 2;
        for (int cell = 0; cell < n * n; cell++) {
            float sum = 0.0f;
            for (int k = 0; k < cols; k++)
                sum += a[cell / n * cols + k] * b[k * n + cell % n];
            if (c[cell] != sum)
                return 1;
        }
    }
    return 0;
}
