// A transpose through a shared tile reads and writes along rows. The extra column keeps the banks apart.
constexpr int TILE = 32;

__global__ void transpose(const double *in, double *out, int rows, int cols)
{
    __shared__ double tile[TILE][TILE + 1];
    int first_col = blockIdx.x * TILE, first_row = blockIdx.y * TILE, lane = threadIdx.x;
    for (int r = threadIdx.y; r < TILE; r += blockDim.y)
        if (first_row + r < rows && first_col + lane < cols)
            tile[r][lane] = in[(first_row + r) * cols + first_col + lane];
    __syncthreads();
    for (int c = threadIdx.y; c < TILE; c += blockDim.y)
        if (first_col + c < cols && first_row + lane < rows)
            out[(first_col + c) * rows + first_row + lane] = tile[lane][c];
}

void launch_transpose(const double *in, double *out, int rows, int cols)
{
    dim3 block(TILE, 8), grid((cols + TILE - 1) / TILE, (rows + TILE - 1) / TILE);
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
