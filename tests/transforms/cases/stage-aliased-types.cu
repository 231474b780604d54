typedef float real;

__device__ real weights[256][100];

struct Matrix {
    int rows, cols;
    real *data;
};

__global__ void row_sums(Matrix m, real *sums)
{
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= m.rows)
        return;
    real sum = 0;
    for (int c = 0; c < m.cols; c++)
        sum += m.data[row * m.cols + c] * weights[row][c];
    sums[row] = sum;
}

typedef const int input;

__global__ void hides_const(input *a, int *out, int cols)
{
    int sum = 0;
    for (int c = 0; c < cols; c++)
        sum += a[threadIdx.x * cols + c];
    out[threadIdx.x] = sum;
}
