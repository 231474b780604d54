#define COLS 1 << 7

static __global__ void row_sums(const float *a, float *sums, int rows)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows)
        return;
    float sum = 0.0f;
    for (int c = 0; c < COLS; c++)
        sum += a[row * (COLS) + c]; // in order
    sums[row] = sum;
}

void run(const float *a, float *sums, int rows) { row_sums<<<(rows + 127) / 128, 128>>>(a, sums, rows); }
