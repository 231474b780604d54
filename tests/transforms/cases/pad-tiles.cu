constexpr int sides[] = {16, 32, 64};
#define SIDE 1 << 5

static __global__ void flip(const float *in, float *out)
{
    __shared__ float tile[32][sides[1] /* columns */], twice[SIDE][SIDE];
    tile[threadIdx.y][threadIdx.x] = in[threadIdx.y * 32 + threadIdx.x];
    twice[threadIdx.x][threadIdx.y] = 2 * in[threadIdx.y * 32 + threadIdx.x];
    __syncthreads();
    out[threadIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y] + twice[threadIdx.y][threadIdx.x];
}

void run(const float *in, float *out) { flip<<<1, dim3(32, 32)>>>(in, out); }
