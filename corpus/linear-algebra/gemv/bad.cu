// y = A x with one thread per row: at each step, a warp reads one element from each of 32 rows.

__global__ void gemv(const float *a, const float *x, float *y, int rows, int cols)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows)
        return;
    float sum = 0.0f;
    for (int col = 0; col < cols; col++)
        sum += a[row * cols + col] * x[col]; // finding: uncoalesced-access
    y[row] = sum;
}

void launch_gemv(const float *a, const float *x, float *y, int rows, int cols)
{
    gemv<<<(rows + 127) / 128, 128>>>(a, x, y, rows, cols);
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
