// Makes an empty launch, overruns a buffer and fails an assertion; aborts if each call returned what it should.
#include <cassert>
#include <cstdlib>

__global__ void fill(int *out, bool is_fine)
{
    assert(is_fine);
    out[threadIdx.x] = 1;
}

int main()
{
    int *out;
    cudaMalloc(&out, 31 * sizeof(int));
    fill<<<0, 32>>>(out, true);
    bool is_refused = cudaGetLastError() == cudaErrorInvalidConfiguration;
    fill<<<1, 32>>>(out, true);
    fill<<<1, 32>>>(out, false);
    if (is_refused && cudaDeviceSynchronize() != cudaSuccess)
        abort();
}
