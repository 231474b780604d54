// Diffusion between the levels of an atmosphere. The flat thread number is split in the order of memory.

__global__ void diffuse(const float *t, float *next, int nx, int ny, int nz)
{
    int id = blockIdx.x * blockDim.x + threadIdx.x;
    if (id >= nx * ny * nz)
        return;
    int x = id % nx, y = id / nx % ny, z = id / (nx * ny);
    int column = y * nx + x, plane = nx * ny;
    float below = t[max(z - 1, 0) * plane + column];
    float above = t[min(z + 1, nz - 1) * plane + column];
    float here = t[z * plane + column];
    next[z * plane + column] = 0.5f * here + 0.25f * (below + above);
}

void launch_diffuse(const float *t, float *next, int nx, int ny, int nz)
{
    diffuse<<<(nx * ny * nz + 255) / 256, 256>>>(t, next, nx, ny, nz);
}

int main()
{
    const int nx = 24, ny = 9, nz = 21, plane = nx * ny, n = plane * nz;
    float *t, *next;
    cudaMallocManaged(&t, n * sizeof *t);
    cudaMallocManaged(&next, n * sizeof *next);
    for (int i = 0; i < n; i++)
        t[i] = i % 17;
    launch_diffuse(t, next, nx, ny, nz);
    if (cudaDeviceSynchronize() != cudaSuccess)
        return 2;
    for (int i = 0; i < n; i++)
        if (next[i] != 0.5f * t[i] + 0.25f * (t[i < plane ? i : i - plane] + t[i + plane < n ? i + plane : i]))
            return 1;
    return 0;
}
