// options: --transform warp-per-row
// The grid is rounded down before it is widened, and the sum no longer starts at zero.
static __global__ void totals(const int *a, int *out, int cols)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x, sum = 0, start = sum++;
    for (int c = start; c < cols; c++)
        sum += a[row * cols + c];
    out[row] = sum;
}

void run(const int *a, int *out, int rows, int cols) { totals<<<rows / 64.0 + 1, 64>>>(a, out, cols); }
