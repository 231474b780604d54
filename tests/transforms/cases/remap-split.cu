static __global__ void add_bias(const float *bias, float *out, int rows, int cols)
{
    int id = blockIdx.x * blockDim.x + threadIdx.x;
    if (id >= rows * cols)
        return;
    int row = id % rows, col = id / rows;
    out[row * cols + col] += bias[col];
}

void run(const float *bias, float *out, int rows, int cols)
{
    add_bias<<<(rows * cols + 255) / 256, 256>>>(bias, out, rows, cols);
}
