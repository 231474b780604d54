static __global__ void turn(const float *in, float *out)
{
    __shared__ float tile[32 * 32];
    const int x = threadIdx.x, y = threadIdx.y, base = blockIdx.x * 1024;
    tile[y * 32 + x] = in[base + y * 32 + x];
    __syncthreads();
    out[base + y * 32 + x] = tile[x * 32 + y];
}

void run(const float *in, float *out, int n)
{
    turn<<<n, dim3(32, 32)>>>(in, out);
}
