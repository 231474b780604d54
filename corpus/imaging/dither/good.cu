// Dithering against a row of thresholds in global memory, where one sector serves the whole warp.
#define THRESHOLDS {8, 136, 72, 200, 40, 168, 104, 232, 24, 152, 88, 216, 56, 184, 120, 248}

__device__ unsigned char thresholds[16] = THRESHOLDS;

__global__ void dither(const unsigned char *gray, unsigned char *dots, int width, int height)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y;
    if (x >= width)
        return;
    unsigned char threshold = thresholds[(x + 5 * y) & 15];
    dots[y * width + x] = gray[y * width + x] > threshold ? 255 : 0;
}

void launch_dither(const unsigned char *gray, unsigned char *dots, int width, int height)
{
    dither<<<dim3((width + 127) / 128, height), 128>>>(gray, dots, width, height);
}

int main()
{
    const int width = 160, height = 19;
    const unsigned char expected[16] = THRESHOLDS;
    unsigned char *gray, *dots;
    cudaMallocManaged(&gray, width * height * sizeof *gray);
    cudaMallocManaged(&dots, width * height * sizeof *dots);
    for (int i = 0; i < width * height; i++)
        gray[i] = i * 37 % 256;
    launch_dither(gray, dots, width, height);
    if (cudaDeviceSynchronize() != cudaSuccess)
        return 2;
    for (int i = 0; i < width * height; i++)
        if (dots[i] != (gray[i] > expected[(i % width + 5 * (i / width)) & 15] ? 255 : 0))
            return 1;
    return 0;
}
