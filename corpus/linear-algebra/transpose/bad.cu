// A direct transpose reads along rows, and so has to write down columns.

__global__ void transpose(const double *in, double *out, int rows, int cols)
{
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < rows && col < cols)
        out[col * rows + row] = in[row * cols + col]; // finding: uncoalesced-access
}

void launch_transpose(const double *in, double *out, int rows, int cols)
{
    dim3 block(32, 8), grid((cols + 31) / 32, (rows + 7) / 8);
    transpose<<<grid, block>>>(in, out, rows, cols);
}

int main()
{
    const int rows = 76, cols = 52;
    double *in, *out;
    cudaMallocManaged(&in, rows * cols * sizeof *in);
    cudaMallocManaged(&out, rows * cols * sizeof *out);
    for (int i = 0; i < rows * cols; i++)
        in[i] = i + 1;
    launch_transpose(in, out, rows, cols);
    if (cudaDeviceSynchronize() != cudaSuccess)
        return 2;
    for (int i = 0; i < rows * cols; i++)
        if (out[i % cols * rows + i / cols] != in[i])
            return 1;
    return 0;
}
