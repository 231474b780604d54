// The first pass of a summed-area table: each thread walks along its own row.

__global__ void row_prefix_sums(const unsigned *image, unsigned *sums, int width, int height)
{
    int y = blockIdx.x * blockDim.x + threadIdx.x;
    if (y >= height)
        return;
    const unsigned *from = image + y * width;
    unsigned *to = sums + y * width;
    unsigned total = 0;
    for (int x = 0; x < width; x++) {
        total += *from++; // finding: uncoalesced-access
        *to++ = total; // finding: uncoalesced-access
    }
}

void launch_row_prefix_sums(const unsigned *image, unsigned *sums, int width, int height)
{
    row_prefix_sums<<<(height + 63) / 64, 64>>>(image, sums, width, height);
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
