// The tile must suit the launch that a macro switches off, and `BLOCK` means nothing in the second kernel.
#define WIDE 0

static __global__ void first(const int *a, int *sums, int rows, int cols)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x, sum = 0;
    for (int c = 0; c < cols; c++)
        sum = sum * 3 + a[row * cols + c];
    sums[row] = sum;
}

template <int BLOCK>
__device__ int padded() { return BLOCK + 1; }

static __global__ void second(const int *a, int *sums, int rows, int cols)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x, sum = 0;
    for (int c = 0; c < cols; c++)
        sum = sum * 5 + a[row * cols + c];
    sums[row] = sum;
}

template <int BLOCK>
void run_second(const int *a, int *sums, int rows, int cols) { second<<<rows, BLOCK>>>(a, sums, rows, cols); }

void run(const int *a, int *sums, int rows, int cols)
{
    if (WIDE)
        first<<<rows, 128>>>(a, sums, rows, cols);
    else
        first<<<rows, 64>>>(a, sums, rows, cols);
    run_second<64>(a, sums, rows, cols);
}
