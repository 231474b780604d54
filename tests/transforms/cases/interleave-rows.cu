// A parameter hides the function `min`.
__global__ void clamp_rows(float *table, int rows, int cols, float min)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows)
        return; // past the end
    for (int c = 0; c < cols; c++)
        table[row * cols + c] = fmaxf(table[row * cols + c], min);
}
