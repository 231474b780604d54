#define THREADS 128

static __global__ void row_sums(const float *a, const double *b, float *out, int rows, int cols)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < rows) {
        float sum = 0.0f;
        for (int c = 0; c < cols; c++)
            sum += a[row * cols + c];
        double other = 0.0;
        for (int c = 0; c < cols; c++)
            other += b[row * cols + c];
        out[row] = sum + other;
    }
}

void run(const float *a, const double *b, float *out, int rows, int cols)
{
    row_sums<<<(rows + THREADS - 1) / THREADS, THREADS>>>(a, b, out, rows, cols);
}
