// options: --transform warp-specialize
__device__ int position()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

// The last tile keeps cells of the one before, so there can be only one buffer.
__global__ void window_sums(const float *in, float *out, int n)
{
    __shared__ float tile[64];
    float sum = 0;
    for (int first = 0; first < n; first += 64) {
        if (first == 0 || first + threadIdx.x < n)
            tile[threadIdx.x] = *in;
        __syncthreads();
        sum += tile[63 - threadIdx.x];
        __syncthreads();
        in += 64;
    }
    out[position()] = sum;
}

void run(const float *in, float *out, int n, cudaStream_t stream)
{
    const int threads = 64;
    window_sums<<<2, threads, 0, stream>>>(in, out, n);
}
