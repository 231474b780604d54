// options: --transform stage-shared
struct Colour {
    float r, g, b;
    Colour() = default;
    __device__ Colour(float grey) : r(grey), g(grey), b(grey) {}
};

__global__ void paint(const float *greys, Colour *pixels, int n)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        pixels[i] = greys[i];
}
