static __global__ void weigh(float *a, const float *w, int planes, int rows, int cols)
{
    int id = blockIdx.x * blockDim.x + threadIdx.x;
    if (id < planes * rows * cols) {
        int row = id % rows, col = (id / rows) % cols, plane = id / rows / cols;
        a[(plane * rows + row) * cols + col] *= w[plane];
    }
}

void run(float *a, const float *w, int planes, int rows, int cols)
{
    weigh<<<(planes * rows * cols + 255) / 256, 256>>>(a, w, planes, rows, cols);
}
