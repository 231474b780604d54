#define THREADS 64

template <typename T>
static __global__ void smooth(T *a, int rows, int cols)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows)
        return;
    T *line = a + row * cols;
    for (int c = 1; c < cols; c++)
        line[c] += line[c - 1];
    // and back
    for (int c = cols - 2; c >= 0; c--)
        line[c] -= line[c + 1];
}

void run(float *a, double *b, int rows, int cols)
{
    smooth<<<(rows + THREADS - 1) / THREADS, THREADS>>>(a, rows, cols);
    smooth<<<(rows + THREADS - 1) / THREADS, THREADS>>>(b, rows, cols);
}
