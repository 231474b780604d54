// y += A x for a CSR matrix. The store to y might change any of the other arrays, so nvcc reloads the row's end
// in each iteration and overlaps none of them.
__global__ void spmv(float *y, const float *values, const int *columns, const int *starts, const float *x, int rows)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows)
        return;
    for (int j = starts[row]; j < starts[row + 1]; j++) // finding: serialized-loads, misaligned-access
        y[row] += values[j] * x[columns[j]]; // finding: indirect-access
}

void launch_spmv(float *y, const float *values, const int *columns, const int *starts, const float *x, int rows)
{
    spmv<<<(rows + 127) / 128, 128>>>(y, values, columns, starts, x, rows);
}

int main()
{
    const int rows = 301, most = 23;
    float *y, *values, *x;
    int *columns, *starts;
    cudaMallocManaged(&y, rows * sizeof *y);
    cudaMallocManaged(&x, rows * sizeof *x);
    cudaMallocManaged(&values, rows * most * sizeof *values);
    cudaMallocManaged(&columns, rows * most * sizeof *columns);
    cudaMallocManaged(&starts, (rows + 1) * sizeof *starts);
    starts[0] = 0;
    for (int r = 0; r < rows; r++) {
        x[r] = r % 7;
        y[r] = r;
        starts[r + 1] = starts[r] + r * 5 % most;
        for (int j = starts[r]; j < starts[r + 1]; j++) {
            values[j] = j % 3;
            columns[j] = j * 37 % rows;
        }
    }
    launch_spmv(y, values, columns, starts, x, rows);
    if (cudaDeviceSynchronize() != cudaSuccess)
        return 2;
    for (int r = 0; r < rows; r++) {
        float sum = r;
        for (int j = starts[r]; j < starts[r + 1]; j++)
            sum += values[j] * x[columns[j]];
        if (y[r] != sum)
            return 1;
    }
    return 0;
}
