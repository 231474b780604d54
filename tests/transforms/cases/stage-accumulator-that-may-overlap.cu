__global__ void multiply(const float *a, const float *x, float *y, int rows, int cols)
{
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row < rows)
  {
    for (int c = 0; c < cols; c++)
    {
      y[row] += a[row * cols + c] * x[c];
    }
  }
}
