#define SIDE 32
#define PASS 8

static __global__ void at_once(float *__restrict__ out, const float *__restrict__ in, int width, int height)
{
    int x = blockIdx.x * SIDE + threadIdx.x;
    if (x >= width)
        return;
    for (int j = 0; j < SIDE; j += PASS) {
        int y = blockIdx.y * SIDE + threadIdx.y + j;
        if (y < height)
            out[x * height + y] = in[y * width + x];
    }
}

static __global__ void stepwise(float *out, const float *in, int width, int height, int planes)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    for (int p = 0; p < planes; p++)
        if (x < width && y < height)
            out[(p * height + y) * width + x] = in[(p * width + x) * height + y];
}

void run(float *out, const float *in, int width, int height, int planes)
{
    at_once<<<dim3((width + SIDE - 1) / SIDE, (height + SIDE - 1) / SIDE), dim3(SIDE, PASS)>>>(out, in, width, height);
    stepwise<<<dim3((width + 31) / 32, (height + 7) / 8), dim3(32, 8)>>>(out, in, width, height, planes);
}
