// The number of layers is known only at run time, so they cross one at a time.
static __global__ void transpose(const float *in, float *out, int n, int layers)
{
    int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
    for (int z = 0; z < layers; z++)
        if (x < n && y < n)
            out[(z * n + y) * n + x] = in[(z * n + x) * n + y];
}

void run(const float *in, float *out, int n, int layers)
{
    transpose<<<dim3((n + 15) / 16, (n + 15) / 16), dim3(16, 16)>>>(in, out, n, layers);
}
