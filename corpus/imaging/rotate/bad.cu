// A quarter turn of RGBA pixels through a shared tile, whose columns each lie in a single bank.
constexpr int TILE = 32;

__global__ void rotate_left(const unsigned *in, unsigned *out, int width, int height)
{
    __shared__ unsigned tile[TILE][TILE];
    int left = blockIdx.x * TILE, top = blockIdx.y * TILE, lane = threadIdx.x;
    for (int y = threadIdx.y; y < TILE; y += blockDim.y)
        if (top + y < height && left + lane < width)
            tile[y][lane] = in[(top + y) * width + left + lane];
    __syncthreads();
    for (int x = threadIdx.y; x < TILE; x += blockDim.y)
        if (left + x < width && top + lane < height)
            out[(width - 1 - left - x) * height + top + lane] = tile[lane][x]; // finding: bank-conflict
}

void launch_rotate_left(const unsigned *in, unsigned *out, int width, int height)
{
    dim3 block(TILE, 8), grid((width + TILE - 1) / TILE, (height + TILE - 1) / TILE);
    rotate_left<<<grid, block>>>(in, out, width, height);
}

int main()
{
    const int width = 88, height = 56;
    unsigned *in, *out;
    cudaMallocManaged(&in, width * height * sizeof *in);
    cudaMallocManaged(&out, width * height * sizeof *out);
    for (int i = 0; i < width * height; i++)
        in[i] = i + 1;
    launch_rotate_left(in, out, width, height);
    if (cudaDeviceSynchronize() != cudaSuccess)
        return 2;
    for (int i = 0; i < width * height; i++)
        if (out[(width - 1 - i % width) * height + i / width] != in[i])
            return 1;
    return 0;
}
