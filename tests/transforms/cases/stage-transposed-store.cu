#define OUTSIDE(x, y) x >= width || y >= height

static __global__ void transpose(const float *in, float *out, int width, int height)
{
    constexpr int SIDE = 32;
    int x(blockIdx.x * SIDE + threadIdx.x);
    int y = blockIdx.y * SIDE + threadIdx.y;
    if (OUTSIDE(x, y))
        return; // ragged edge
    out[x * height + y] = in[y * width + x];
}

void run(const float *in, float *out, int width, int height)
{
    transpose<<<dim3((width + 31) / 32, (height + 31) / 32), dim3(32, 32)>>>(in, out, width, height);
}
