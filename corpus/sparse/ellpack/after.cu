// A sparse matrix with a fixed number of slots per row, stored slot after slot, times a vector.
// The gather from x remains: only the matrix's own structure decides its cost.

__host__ __device__ inline int position(int row, int slot, int rows, int slots)
{
    return slot * rows + row;
}

__global__ void ellpack(const int *columns, const float *values, const float *x, float *y, int rows, int slots)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows)
        return;
    float sum = 0.0f;
    for (int slot = 0; slot < slots; slot++) {
        int column = columns[position(row, slot, rows, slots)];
        float value = values[position(row, slot, rows, slots)];
        sum += value * x[column]; // finding: indirect-access
    }
    y[row] = sum;
}

void launch_ellpack(const int *columns, const float *values, const float *x, float *y, int rows, int slots)
{
    ellpack<<<(rows + 127) / 128, 128>>>(columns, values, x, y, rows, slots);
}

int main()
{
    const int rows = 200, slots = 27;
    int *columns;
    float *values, *x, *y;
    cudaMallocManaged(&columns, rows * slots * sizeof *columns);
    cudaMallocManaged(&values, rows * slots * sizeof *values);
    cudaMallocManaged(&x, rows * sizeof *x);
    cudaMallocManaged(&y, rows * sizeof *y);
    for (int row = 0; row < rows; row++) {
        x[row] = row % 5 + 1;
        for (int slot = 0; slot < slots; slot++) {
            columns[position(row, slot, rows, slots)] = (row + 7 * slot) % rows;
            values[position(row, slot, rows, slots)] = slot - row % 9;
        }
    }
    launch_ellpack(columns, values, x, y, rows, slots);
    if (cudaDeviceSynchronize() != cudaSuccess)
        return 2;
    for (int row = 0; row < rows; row++) {
        float sum = 0.0f;
        for (int slot = 0; slot < slots; slot++)
            sum += (slot - row % 9) * x[(row + 7 * slot) % rows];
        if (y[row] != sum)
            return 1;
    }
    return 0;
}
