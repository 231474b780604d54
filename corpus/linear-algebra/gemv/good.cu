// y = A x with one thread per row. The block fetches a tile of A along its rows, and each thread then
// sums its own row from shared memory, in the same order as before.
constexpr int TILE = 32;

__global__ void gemv(const float *a, const float *x, float *y, int rows, int cols)
{
    __shared__ float tile[TILE][TILE + 1];
    int first_row = blockIdx.x * TILE, lane = threadIdx.x;
    float sum = 0.0f;
    for (int first_col = 0; first_col < cols; first_col += TILE) {
        for (int r = 0; r < TILE; r++)
            if (first_row + r < rows && first_col + lane < cols)
                tile[r][lane] = a[(first_row + r) * cols + first_col + lane];
        __syncthreads();
        if (first_row + lane < rows)
            for (int c = 0; c < TILE && first_col + c < cols; c++)
                sum += tile[lane][c] * x[first_col + c];
        __syncthreads();
    }
    if (first_row + lane < rows)
        y[first_row + lane] = sum;
}

void launch_gemv(const float *a, const float *x, float *y, int rows, int cols)
{
    gemv<<<(rows + TILE - 1) / TILE, TILE>>>(a, x, y, rows, cols);
}

int main()
{
    const int rows = 200, cols = 72;
    float *a, *x, *y;
    cudaMallocManaged(&a, rows * cols * sizeof *a);
    cudaMallocManaged(&x, cols * sizeof *x);
    cudaMallocManaged(&y, rows * sizeof *y);
    for (int i = 0; i < rows * cols; i++)
        a[i] = i % 7 - 3;
    for (int i = 0; i < cols; i++)
        x[i] = i % 5 + 1;
    launch_gemv(a, x, y, rows, cols);
    if (cudaDeviceSynchronize() != cudaSuccess)
        return 2;
    for (int row = 0; row < rows; row++) {
        float sum = 0.0f;
        for (int col = 0; col < cols; col++)
            sum += a[row * cols + col] * x[col];
        if (y[row] != sum)
            return 1;
    }
    return 0;
}
