__global__ void scale(float *a, int rows, int cols)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    int col = blockIdx.y;
    if (row < rows)
        a[row * cols + col] *= 2;
}

void run(float *a, int rows, int cols)
{
    scale<<<dim3((rows + 127) / 128, cols), 128>>>(a, rows, cols);
}
