#include "scale.h"

// Neighbouring threads take neighbouring rows, so a warp walks down a column.
__global__ void scale(float *matrix, int rows, int cols, float factor)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    int col = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < rows && col < cols)
        matrix[row * cols + col] *= factor;
}

void scale_matrix(float *matrix, int rows, int cols, float factor)
{
    dim3 grid((rows + TILE - 1) / TILE, (cols + TILE - 1) / TILE);
    scale<<<grid, dim3(TILE, TILE)>>>(matrix, rows, cols, factor);
}
