// options: --transform hoist-loads --prefetch
__global__ void smooth(float *out, const float *in, int rows, int cols)
{
    int c = blockIdx.x * blockDim.x + threadIdx.x;
    float state = 0;
    if (c >= cols)
        return;
    for (int r = rows - 1; r >= 0; r--) {
        const int at = r * cols + c;
        state = 0.75f * state + 0.25f * in[at];
        out[at] = state;
    }
}

__global__ void axpy(float *__restrict__ y, const float *__restrict__ x, float a, int n)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        y[i] += a * x[i];
}

void run(float *out, const float *in, int rows, int cols)
{
    smooth<<<(cols + 63) / 64, 64>>>(out, in, rows, cols);
    axpy<<<4, 64>>>(out, in, 2, cols);
}
