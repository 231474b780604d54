// The first pass of a summed-area table: a warp scans 32 pixels of a row at a time, and carries the total.

__global__ void row_prefix_sums(const unsigned *image, unsigned *sums, int width, int height)
{
    int y = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (y >= height)
        return;
    unsigned total = 0;
    for (int first = 0; first < width; first += 32) {
        int x = first + lane;
        unsigned sum = x < width ? image[y * width + x] : 0;
        for (int distance = 1; distance < 32; distance *= 2) {
            unsigned left = __shfl_up_sync(0xffffffff, sum, distance);
            if (lane >= distance)
                sum += left;
        }
        if (x < width)
            sums[y * width + x] = total + sum;
        total += __shfl_sync(0xffffffff, sum, 31);
    }
}

void launch_row_prefix_sums(const unsigned *image, unsigned *sums, int width, int height)
{
    row_prefix_sums<<<(height + 3) / 4, 128>>>(image, sums, width, height);
}

int main()
{
    const int width = 104, height = 83;
    unsigned *image, *sums;
    cudaMallocManaged(&image, width * height * sizeof *image);
    cudaMallocManaged(&sums, width * height * sizeof *sums);
    for (int i = 0; i < width * height; i++)
        image[i] = i * 37 % 256;
    launch_row_prefix_sums(image, sums, width, height);
    if (cudaDeviceSynchronize() != cudaSuccess)
        return 2;
    for (int i = 0; i < width * height; i++)
        if (sums[i] != image[i] + (i % width ? sums[i - 1] : 0))
            return 1;
    return 0;
}
