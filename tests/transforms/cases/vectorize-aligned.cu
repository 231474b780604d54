// options: --transform vectorize
// The upper halves come first, and must not become vectors of their own.
static __global__ void rotate(const float *in, float *out, int n)
{
    int p = blockIdx.x * blockDim.x + threadIdx.x;
    if (p >= n)
        return;
    float b = in[4 * p + 2], a = in[4 * p + 3], r = in[4 * p], g = in[4 * p + 1];
    out[4 * p + 2] = r;
    out[4 * p + 3] = g; // green
    out[4 * p] = b;
    out[4 * p + 1] = a;
}

void run(int n)
{
    float *in, *out;
    cudaMalloc(&in, 4 * n * sizeof(float));
    cudaMalloc(&out, 4 * n * sizeof(float));
    rotate<<<(n + 127) / 128, 128>>>(in, out, n);
}
