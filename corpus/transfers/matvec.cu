// Strided: y = A x, with a row for each thread.
static __global__ void matvec(const float *__restrict__ a, const float *__restrict__ x, float *__restrict__ y,
                              int rows, int cols)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows)
        return;
    float sum = 0.0f;
    for (int col = 0; col < cols; col++)
        sum += a[row * cols + col] * x[col]; // finding: uncoalesced-access
    y[row] = sum;
}

void run(const float *a, const float *x, float *y, int rows, int cols)
{
    matvec<<<(rows + 63) / 64, 64>>>(a, x, y, rows, cols);
}

template <typename T>
static T *filled(int count, int period)
{
    T *data;
    cudaMallocManaged(&data, (count + 1) * sizeof(T));
    for (int i = 0; i < count; i++)
        data[i] = i * 7 % period;
    return data;
}

int main()
{
    const int n = 70, sizes[] = {0, 32, 64, 96, 164, 203}; // no tile, one, two, three and many
    for (int cols : sizes) {
        float *a = filled<float>(n * cols, 11), *x = filled<float>(cols, 5), *y = filled<float>(n, 3);
        run(a, x, y, n, cols);
        if (cudaDeviceSynchronize() != cudaSuccess)
            return 2;
        for (int row = 0; row < n; row++) {
            float sum = 0.0f;
            for (int col = 0; col < cols; col++)
                sum += a[row * cols + col] * x[col];
            if (y[row] != sum)
                return 1;
        }
    }
    return 0;
}
