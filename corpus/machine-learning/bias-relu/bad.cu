// Bias and ReLU on channels-last activations, with one thread per pixel looping over the channels.

template <typename T>
__global__ void bias_relu(const T *in, const T *bias, T *out, int pixels, int channels)
{
    int pixel = blockIdx.x * blockDim.x + threadIdx.x;
    if (pixel >= pixels)
        return;
    for (int c = 0; c < channels; c++) {
        T value = in[pixel * channels + c] + bias[c]; // finding: uncoalesced-access
        out[pixel * channels + c] = value > 0 ? value : T(0); // finding: uncoalesced-access
    }
}

void launch_bias_relu(const float *in, const float *bias, float *out, int pixels, int channels)
{
    bias_relu<<<(pixels + 127) / 128, 128>>>(in, bias, out, pixels, channels);
}

int main()
{
    const int pixels = 147, channels = 48, n = pixels * channels;
    float *in, *bias, *out;
    cudaMallocManaged(&in, n * sizeof *in);
    cudaMallocManaged(&bias, channels * sizeof *bias);
    cudaMallocManaged(&out, n * sizeof *out);
    for (int i = 0; i < n; i++)
        in[i] = i % 19 - 9;
    for (int c = 0; c < channels; c++)
        bias[c] = c % 3;
    launch_bias_relu(in, bias, out, pixels, channels);
    if (cudaDeviceSynchronize() != cudaSuccess)
        return 2;
    for (int i = 0; i < n; i++)
        if (out[i] != fmaxf(in[i] + bias[i % channels], 0.0f))
            return 1;
    return 0;
}
