// The first kernel's warning is in the baseline, and the second has one only under the configured block.
__global__ void column(float *a)
{
    a[threadIdx.x * PITCH] = 0.0f;
}

__global__ void tile(float *a, int pitch)
{
    a[threadIdx.y * pitch + threadIdx.x] = 0.0f;
}
