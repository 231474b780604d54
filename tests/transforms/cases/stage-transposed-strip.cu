#define SIDE 32
#define STEP 8

static __global__ void transpose(const float *__restrict__ in, float *__restrict__ out, int n)
{
    int x = blockIdx.x * SIDE + threadIdx.x, y = blockIdx.y * SIDE + threadIdx.y;
    for (int j = 0; j < SIDE; j += STEP)
        if (x < n && y + j < n)
            out[x * n + y + j] = in[(y + j) * n + x];
}

void run(const float *in, float *out, int n)
{
    transpose<<<dim3((n + SIDE - 1) / SIDE, (n + SIDE - 1) / SIDE), dim3(SIDE, STEP)>>>(in, out, n);
}
