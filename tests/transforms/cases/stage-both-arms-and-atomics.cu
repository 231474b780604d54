static __global__ void mask(float *__restrict__ scores, int *__restrict__ counts, int rows, int cols)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows)
        return;
    for (int c = 0; c < cols; c++) {
        if (c <= row) {
            scores[row * cols + c] *= 2;
            atomicAdd(&counts[c], 1);
        } else {
            scores[row * cols + c] = 0;
        }
    }
}

void run(float *scores, int *counts, int rows, int cols)
{
    mask<<<(rows + 127) / 128, 128>>>(scores, counts, rows, cols);
}
