// options: --transform stage-shared
// Numbers and pointers share declarations.
__global__ void transpose_inner(const int *in, int *out, int n)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    const int *from = in + 1, pitch = n + 1, *column = from + y;
    if (x < n && y < n)
        out[y * n + x] = column[x * pitch];
}
