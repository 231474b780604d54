// One Jacobi sweep with the lanes along j. The east and west neighbours still cost one extra sector.

__global__ void jacobi(const float *u, float *next, int ni, int nj)
{
    int i = blockIdx.y * blockDim.y + threadIdx.y;
    int j = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < 1 || i >= ni - 1 || j < 1 || j >= nj - 1)
        return;
    float vertical = u[(i - 1) * nj + j] + u[(i + 1) * nj + j];
    float horizontal = u[i * nj + j - 1] + u[i * nj + j + 1]; // finding: misaligned-access
    next[i * nj + j] = 0.25f * (vertical + horizontal);
}

void launch_jacobi(const float *u, float *next, int ni, int nj)
{
    dim3 block(32, 4), grid((nj + 31) / 32, (ni + 3) / 4);
    jacobi<<<grid, block>>>(u, next, ni, nj);
}

int main()
{
    const int ni = 61, nj = 88;
    float *u, *next;
    cudaMallocManaged(&u, ni * nj * sizeof *u);
    cudaMallocManaged(&next, ni * nj * sizeof *next);
    for (int at = 0; at < ni * nj; at++)
        u[at] = at % 13;
    launch_jacobi(u, next, ni, nj);
    if (cudaDeviceSynchronize() != cudaSuccess)
        return 2;
    for (int i = 1; i < ni - 1; i++)
        for (int at = i * nj + 1; at < (i + 1) * nj - 1; at++)
            if (next[at] != 0.25f * (u[at - nj] + u[at + nj] + u[at - 1] + u[at + 1]))
                return 1;
    return 0;
}
