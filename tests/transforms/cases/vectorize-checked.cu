// options: --transform vectorize
// The closing brace shares a line with the last store.
__global__ void swap_pairs(double *pairs, int n)
{
    int p = blockIdx.x * blockDim.x + threadIdx.x;
    if (p < n) { double a = pairs[2 * p], b = pairs[2 * p + 1]; pairs[2 * p] = b; pairs[2 * p + 1] = a; }
}
