// Uses most of the stand-in runtime and much of the instruction set, and checks every result on the host.
// It exits with the number of wrong results; N comes from the command line.
#include <cooperative_groups.h>
#include <cuda_fp16.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>

extern "C" int twice(int value);

__constant__ float scale[2];
__device__ unsigned n_blocks_done;
__managed__ int total;

__global__ void gather(const float *in, const int *index, float *out)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = scale[1] * in[index[i]];
}

__global__ void mathematics(double *out)
{
    double x = 0.37 * (threadIdx.x + 1);
    out[threadIdx.x] = sin(x) + log(x) + pow(x, 1.5) + expf(x / 4) + tanhf(x) + __half2float(__float2half(0.5f) * __float2half(3));
}

// The last block to finish adds up what all the blocks found.
__global__ void sum(int *partial)
{
    extern __shared__ int warp_sums[];
    auto warp = cooperative_groups::tiled_partition<32>(cooperative_groups::this_thread_block());
    int value = threadIdx.x;
    for (int step = 16; step > 0; step /= 2)
        value += warp.shfl_down(value, step);
    if (warp.thread_rank() == 0)
        warp_sums[threadIdx.x / 32] = value;
    __syncthreads();
    if (threadIdx.x != 0)
        return;
    partial[blockIdx.x] = warp_sums[0] + warp_sums[1];
    __threadfence();
    if (atomicInc(&n_blocks_done, gridDim.x) == gridDim.x - 1) {
        for (int block = 0; block < gridDim.x; block++)
            total += partial[block];
        printf("%s %5.2f %lld%%\n", "printed", 1.5f, -7LL);
    }
}

static int check_gather()
{
    float *in, *out, host[N], scales[2] = {0, 2};
    int *index, n_wrong = 0;
    cudaMallocManaged(&in, sizeof host);
    cudaMallocHost(&index, N * sizeof(int));
    cudaMalloc(&out, sizeof host);
    cudaMemcpyToSymbol(scale, scales, sizeof scales);
    for (int i = 0; i < N; i++) {
        in[i] = i;
        index[i] = i % 32 * (N / 32) + i / 32;
    }
    for (int repeat = 0; repeat < 2; repeat++)
        gather<<<N / 64, 64>>>(in, index, out);
    cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
    for (int i = 0; i < N; i++)
        n_wrong += host[i] != 2 * index[i];
    n_wrong += cudaMemcpy(out + 1, host, sizeof host, cudaMemcpyHostToDevice) != cudaErrorInvalidValue;
    return n_wrong + (cudaGetLastError() != cudaErrorInvalidValue) + (cudaFree(out) != cudaSuccess);
}

static int check_kernels()
{
    double *out;
    int n_wrong = 0;
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    cudaMallocManaged(&out, 32 * sizeof(double));
    mathematics<<<1, 32, 0, stream>>>(out);
    cudaStreamSynchronize(stream);
    for (int i = 0; i < 32; i++) {
        double x = 0.37 * (i + 1);
        n_wrong += !(fabs(out[i] - (sin(x) + log(x) + pow(x, 1.5) + exp(x / 4) + tanh(x) + 1.5)) < 1e-4);
    }
    sum<<<3, 64, 2 * sizeof(int)>>>((int *)out);
    cudaThreadSynchronize();
    return n_wrong + (total != 3 * 63 * 32);
}

static int check_volumes()
{
    char host[2][3][4], back[2][3][4];
    cudaPitchedPtr volume;
    cudaMemcpy3DParms copy = {};
    cudaPointerAttributes on_device, on_host;
    int least = 1, greatest = 1, n_wrong = 0;
    memset(host, 5, sizeof host);
    cudaMalloc3D(&volume, make_cudaExtent(4, 3, 2));
    cudaMemset3D(volume, 7, make_cudaExtent(4, 3, 2));
    copy.srcPtr = make_cudaPitchedPtr(host, 4, 4, 3), copy.dstPtr = volume;
    copy.dstPos = make_cudaPos(1, 2, 1), copy.extent = make_cudaExtent(2, 1, 1), copy.kind = cudaMemcpyDefault;
    cudaMemcpy3D(&copy);
    copy.srcPtr = volume, copy.dstPtr = make_cudaPitchedPtr(back, 4, 4, 3);
    copy.dstPos = make_cudaPos(0, 0, 0), copy.extent = make_cudaExtent(4, 3, 2);
    cudaMemcpy3DAsync(&copy);
    for (int i = 0; i < 24; i++)
        n_wrong += back[i / 12][i / 4 % 3][i % 4] != (i == 21 || i == 22 ? 5 : 7);
    cudaPointerGetAttributes(&on_device, volume.ptr);
    cudaPointerGetAttributes(&on_host, host);
    cudaDeviceGetStreamPriorityRange(&least, &greatest);
    return n_wrong + least + greatest + (on_device.type != cudaMemoryTypeDevice) + (on_host.type != cudaMemoryTypeUnregistered);
}

static bool is_redirected_output(const char *path, const char *wanted)
{
    char line[100] = "";
    fflush(stdout);
    FILE *file = fopen(path, "r");
    return file && fgets(line, sizeof line, file) && strcmp(line, wanted) == 0;
}

int main(int argc, char **argv)
{
    cudaDeviceProp device;
    if (argc != 2 || !freopen(argv[1], "w", stdout) || cudaGetDeviceProperties(&device, 0) != cudaSuccess)
        return 100;
    int n_wrong = (device.warpSize != 32) + (device.major != 8) + (device.minor != 6) + (twice(4) != 8);
    n_wrong += check_gather() + check_kernels() + check_volumes();
    return n_wrong + !is_redirected_output(argv[1], "printed  1.50 -7%\n");
}
