// C = A B with threadIdx.x on the rows, so the lanes of a warp read and write a whole row apart.

__global__ void matmul(const float *a, const float *b, float *c, int m, int n, int depth)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    int col = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= m || col >= n)
        return;
    float sum = 0.0f;
    for (int k = 0; k < depth; k++)
        sum += a[row * depth + k] * b[k * n + col]; // finding: uncoalesced-access
    c[row * n + col] = sum; // finding: uncoalesced-access
}

void launch_matmul(const float *a, const float *b, float *c, int m, int n, int depth)
{
    dim3 block(32, 8), grid((m + 31) / 32, (n + 7) / 8);
    matmul<<<grid, block>>>(a, b, c, m, n, depth);
}

int main()
{
    const int m = 75, n = 56, depth = 19;
    float *a, *b, *c;
    cudaMallocManaged(&a, m * depth * sizeof *a);
    cudaMallocManaged(&b, depth * n * sizeof *b);
    cudaMallocManaged(&c, m * n * sizeof *c);
    for (int i = 0; i < m * depth; i++)
        a[i] = i % 7 - 3;
    for (int i = 0; i < depth * n; i++)
        b[i] = i % 5 + 1;
    launch_matmul(a, b, c, m, n, depth);
    if (cudaDeviceSynchronize() != cudaSuccess)
        return 2;
    for (int i = 0; i < m * n; i++) {
        float sum = 0.0f;
        for (int k = 0; k < depth; k++)
            sum += a[i / n * depth + k] * b[k * n + i % n];
        if (c[i] != sum)
            return 1;
    }
    return 0;
}
