static __global__ void damp(float *field, int nx, int ny, int nz)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y;
    int z = blockIdx.z * blockDim.z + threadIdx.z;
    if (x < nx && z < nz)
        field[(x * ny + y) * nz + z] *= 0.5f;
}

void run(float *field, int nx, int ny, int nz)
{
    damp<<<dim3((nx + 7) / 8, ny, (nz + 31) / 32), dim3(8, 1, 32)>>>(field, nx, ny, nz);
}
