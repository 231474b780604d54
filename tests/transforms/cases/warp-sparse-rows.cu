// options: --transform warp-per-row --unsafe-fixes
static __global__ void row_norms(const int *starts, const float *values, float *out, int rows)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < rows) {
        float sum = 0, peak = 0;
        for (int j = starts[row]; j < starts[row + 1]; j++) {
            sum += values[j] * values[j];
            peak = fmaxf(peak, values[j]);
        }
        out[row] = sum + peak;
    }
}

void run(const int *starts, const float *values, float *out, int rows)
{
    dim3 grid((rows + 63) / 64);
    row_norms<<<grid, 64>>>(starts, values, out, rows);
}
