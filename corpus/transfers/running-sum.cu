// Strided, with write-back: each row becomes its running sum, in place.
static __global__ void running_sum(float *table, float *means, int rows, int cols)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows)
        return;
    float sum = 0.0f;
    for (int col = 0; col < cols; col++) {
        sum += table[row * cols + col]; // finding: uncoalesced-access
        table[row * cols + col] = sum;  // finding: uncoalesced-access
    }
    if (cols > 0)
        means[row] = table[row * cols + cols / 2]; // NOLINT(uncoalesced-access): once for each row
}

void run(float *table, float *means, int rows, int cols)
{
    running_sum<<<(rows + 63) / 64, 64>>>(table, means, rows, cols);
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
        float *table = filled<float>(n * cols, 11), *before = filled<float>(n * cols, 11), *means = filled<float>(n, 3);
        run(table, means, n, cols);
        if (cudaDeviceSynchronize() != cudaSuccess)
            return 2;
        for (int row = 0; row < n; row++) {
            float sum = 0.0f;
            for (int col = 0; col < cols; col++) {
                sum += before[row * cols + col];
                if (table[row * cols + col] != sum || (col == cols / 2 && means[row] != sum))
                    return 1;
            }
        }
    }
    return 0;
}
