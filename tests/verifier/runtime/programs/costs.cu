// Accesses of known cost. The program's argument is the stride that its index array holds.
#include <cstdlib>

__constant__ float weights[32];

namespace demo {
template <typename T, unsigned N> __global__ void gather(const T *table, const int *index, T *out)
{
    int i = threadIdx.x;
    out[i] = table[N] + table[index[i]];
}
}

__device__ float fetch(const float *from, int at) { return from[at]; }

__global__ void rows(const float *a, const float *b, float *out)
{
    int i = threadIdx.x;
    float sum = weights[i];
    for (int k = 0; k < 32; k++)
        sum += a[k * 32 + i] *
               b[i * 32 + k];
    sum += fetch(a, i + 1);
    sum += fetch(a, i * 64); // NOLINT(uncoalesced-access)
    out[i] = sum;
}

__global__ void lengths(const float3 *points, const int *index, float *out)
{
    float3 p = points[index[threadIdx.x] / 16];
    out[threadIdx.x] = p.x + p.y + p.z;
}

__global__ void flip(float *out)
{
    __shared__ float tile[32 * 32];
    tile[threadIdx.x * 32] = out[threadIdx.x];
    __syncthreads();
    out[threadIdx.x] = tile[0];
}

// nvcc accepts this kernel, and the linter cannot parse it.
__global__ void unparsed(float *out)
{
#ifdef __clang__
    not_cuda at all;
#endif
    out[threadIdx.x * 8] = 1;
}

__global__ void idle(float *out) { out[threadIdx.x] = 0; }

int main(int argc, char **argv)
{
    float *a, *out;
    int *index;
    cudaMallocManaged(&a, 4096 * sizeof *a);
    cudaMallocManaged(&out, 4096 * sizeof *out);
    cudaMallocManaged(&index, 32 * sizeof *index);
    for (int i = 0; i < 32; i++)
        index[i] = i * atoi(argv[1]);
    for (int repeat = 0; repeat < 2; repeat++)
        demo::gather<float, 3><<<1, 32>>>(a, index, out);
    rows<<<1, 32>>>(a, a, out);
    lengths<<<1, 32>>>((float3 *)a, index, out);
    cudaLaunchConfig_t one_warp = {dim3(1), dim3(32)};
    cudaLaunchKernelEx(&one_warp, flip, out);
    unparsed<<<1, 32>>>(out);
    return cudaDeviceSynchronize();
}
