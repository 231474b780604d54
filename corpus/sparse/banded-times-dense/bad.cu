// A banded matrix, stored by diagonals, times a dense one. Lanes take rows, which suits the band but
// not the dense matrices.
constexpr int REACH = 2;

__global__ void banded_times_dense(const float *band, const float *x, float *y, int rows, int cols)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x, col = blockIdx.y;
    if (row >= rows)
        return;
    float sum = 0.0f;
    for (int d = -REACH; d <= REACH; d++)
        if (row + d >= 0 && row + d < rows)
            sum += band[(d + REACH) * rows + row] * x[(row + d) * cols + col]; // finding: uncoalesced-access
    y[row * cols + col] = sum; // finding: uncoalesced-access
}

void launch_banded_times_dense(const float *band, const float *x, float *y, int rows, int cols)
{
    banded_times_dense<<<dim3((rows + 63) / 64, cols), 64>>>(band, x, y, rows, cols);
}

int main()
{
    const int rows = 88, cols = 56, n_stored = (2 * REACH + 1) * rows;
    float *band, *x, *y;
    cudaMallocManaged(&band, n_stored * sizeof *band);
    cudaMallocManaged(&x, rows * cols * sizeof *x);
    cudaMallocManaged(&y, rows * cols * sizeof *y);
    for (int i = 0; i < n_stored; i++)
        band[i] = i % 7 - 3;
    for (int i = 0; i < rows * cols; i++)
        x[i] = i % 5 + 1;
    launch_banded_times_dense(band, x, y, rows, cols);
    if (cudaDeviceSynchronize() != cudaSuccess)
        return 2;
    for (int i = 0; i < rows * cols; i++) {
        float sum = 0.0f;
        for (int d = -REACH, row = i / cols; d <= REACH; d++)
            if (row + d >= 0 && row + d < rows)
                sum += band[(d + REACH) * rows + row] * x[i + d * cols];
        if (y[i] != sum)
            return 1;
    }
    return 0;
}
