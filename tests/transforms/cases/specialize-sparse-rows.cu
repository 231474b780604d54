// options: --transform warp-specialize
static __global__ void row_sums(const int *__restrict__ starts, const float *__restrict__ values, float *__restrict__ sums, int rows)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows)
        return;
    const int end = starts[row + 1];
    float sum = 0;
    for (int i = starts[row]; i < end; i++)
        sum += values[i];
    sums[row] = sum;
}

void run(const int *starts, const float *values, float *sums, int rows)
{
    row_sums<<<(rows + 63) / 64, 64>>>(starts, values, sums, rows);
}
