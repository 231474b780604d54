// options: --transform hoist-loads
#define ITEMS 8

template <typename T>
__global__ void guarded_items(T *__restrict__ y, const T *x, int n)
{
    const int first = blockIdx.x * blockDim.x * ITEMS + threadIdx.x;
#pragma unroll
    for (int k = 0; k < ITEMS; k++) {
        const int i = first + k * blockDim.x;
        if (i >= n)
            continue; // past the end
        y[i] += x[i] * x[i];
    }
}

__global__ void running_sum(const float *in, float *out, int rows, int cols)
{
    int c = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    in += c;
    out += c;
    if (c < cols)
        for (int r = 0; r < rows; ++r, in += cols, out += cols) {
            sum += __ldg(in);
            *out = sum;
        }
}

__global__ void lengths(float *__restrict__ out, const float4 *__restrict__ points, size_t n)
{
    size_t i = blockIdx.x * blockDim.x + threadIdx.x;
    while (i < n) {
        float4 p = points[i];
        out[i] = sqrtf(p.x * p.x + p.y * p.y + p.z * p.z);
        i += blockDim.x * gridDim.x;
    }
}

__global__ void split(float *a, float *b, const float *x, const float *z, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    a[i] = 2 * x[i];
    float v = z[i]; // the second input
    b[i] = v * v;
}

void run(float *a, float *b, const float *x, const float *z, const float4 *points, int rows, int n)
{
    guarded_items<<<(n + 64 * ITEMS - 1) / (64 * ITEMS), 64>>>(a, x, n);
    running_sum<<<(n + 63) / 64, 64>>>(x, a, rows, n);
    lengths<<<4, 64>>>(a, points, n);
    split<<<(n + 63) / 64, 64>>>(a, b, x, z, n);
}
