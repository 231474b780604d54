#define SIDE 16

static __global__ void brighten(float *image, int rows, int cols)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x; // down the image
    int col = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < rows && col < cols)
        image[row * cols + col] *= 1.5f;
}

void run(float *image, int rows, int cols)
{
    dim3 block(SIDE, SIDE);
    brighten<<<dim3((rows + SIDE - 1) / SIDE, (cols + SIDE - 1) / SIDE), block>>>(image, rows, cols);
}
