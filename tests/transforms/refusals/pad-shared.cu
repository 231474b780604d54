// refused: does not fill whole rows
__global__ void ragged(float *out)
{
    __shared__ float tile[32 * 255 + 1];
    tile[threadIdx.x * 32] = 1;
    out[threadIdx.x] = tile[threadIdx.x * 32];
}

// refused: which a swizzle would upset
__global__ void stepped_from_an_element(float *out)
{
    __shared__ float tile[32 * 256];
    (&tile[threadIdx.x * 32])[5] = 1;
    out[threadIdx.x] = tile[threadIdx.x * 32 + 5];
}

// refused: with a size
__global__ void dynamic(float *out)
{
    extern __shared__ float unsized[];
    unsized[threadIdx.x * 32] = 1;
    out[threadIdx.x] = unsized[threadIdx.x * 32];
}

// refused: through a pointer or `sizeof`
__global__ void filled_through_a_pointer(float *out)
{
    __shared__ float tile[256][32];
    (&tile[0][0])[threadIdx.x] = 1;
    __syncthreads();
    out[threadIdx.x] = tile[threadIdx.x][0];
}

// refused: through a pointer or `sizeof`
__global__ void measured(float *out)
{
    __shared__ float tile[256][32];
    tile[threadIdx.x][0] = sizeof tile;
    out[threadIdx.x] = tile[threadIdx.x][0];
}

// refused: may run on past the end of its row
__global__ void filled_through_its_first_row(float *out)
{
    __shared__ float tile[256][32];
    for (int i = threadIdx.x; i < 256 * 32; i += blockDim.x)
        tile[0][i] = i;
    __syncthreads();
    out[threadIdx.x] = tile[threadIdx.x][0];
}

// refused: would pass the limit
__global__ void full(float *out)
{
    __shared__ float tile[384][32];
    tile[threadIdx.x][0] = 1;
    out[threadIdx.x] = tile[threadIdx.x][0];
}
