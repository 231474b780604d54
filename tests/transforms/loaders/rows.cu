// Ways to write a loop over rows, and to launch it.
namespace rows {
constexpr int THREADS = 50;

static __global__ void mixed_types(const float *a, const int *weights, const char *signs, float *y, int n, int cols)
{
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= n)
        return;
    float sum = 0;
    for (int c = 0; c < cols; c++)
        sum += a[row * cols + c] * weights[row * cols + c] * signs[row * cols + c];
    if (sum == 0)
        return;
    y[row] = sum;
}
} // namespace rows

static __global__ void used_after_the_loop(const float *__restrict__ in, float *__restrict__ out, int n, int cols)
{
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= n)
        return;
    float sum = 0;
    for (int c = 0; c < cols; c++)
        out[row * cols + c] = sum += in[row * cols + c];
    for (int c = 0; c < cols; c++)
        out[row * cols + c] -= sum;
}

void run(const float *a, const int *weights, const char *signs, float *y, int n, int cols)
{
    rows::mixed_types<<<(n + 49) / 50, rows::THREADS>>>(a, weights, signs, y, n, cols);
    used_after_the_loop<<<(n + 63) / 64, 64>>>(a, y, n, cols);
}
