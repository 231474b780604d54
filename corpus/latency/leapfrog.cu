// Straight-line code: a leapfrog step, an axis at a time. Each axis's loads wait for the stores of the one before.
static __global__ void drift(float *x, float *y, float *z, const float *vx, const float *vy, const float *vz,
                             float dt, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        x[i] += dt * vx[i];
        y[i] += dt * vy[i];
        z[i] += dt * vz[i];
    }
}

int main()
{
    const int n = 1003;
    float *x, *y, *z, *vx, *vy, *vz;
    cudaMallocManaged(&x, n * sizeof *x);
    cudaMallocManaged(&y, n * sizeof *y);
    cudaMallocManaged(&z, n * sizeof *z);
    cudaMallocManaged(&vx, n * sizeof *vx);
    cudaMallocManaged(&vy, n * sizeof *vy);
    cudaMallocManaged(&vz, n * sizeof *vz);
    for (int i = 0; i < n; i++) {
        x[i] = y[i] = z[i] = i;
        vx[i] = i % 3;
        vy[i] = i % 5;
        vz[i] = i % 7;
    }
    drift<<<(n + 127) / 128, 128>>>(x, y, z, vx, vy, vz, 0.5f, n);
    if (cudaDeviceSynchronize() != cudaSuccess)
        return 2;
    for (int i = 0; i < n; i++)
        if (x[i] != i + 0.5f * (i % 3) || y[i] != i + 0.5f * (i % 5) || z[i] != i + 0.5f * (i % 7))
            return 1;
    return 0;
}
