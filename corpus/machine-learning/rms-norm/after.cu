// RMS normalization with a warp per token. The squares are summed in another order, so the last bits
// of the result may differ.

__global__ void rms_norm(const float *in, float *out, int tokens, int width)
{
    int token = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (token >= tokens)
        return;
    const float *x = in + token * width;
    float squares = 0.0f;
    for (int i = lane; i < width; i += 32)
        squares += x[i] * x[i];
    for (int distance = 16; distance > 0; distance /= 2)
        squares += __shfl_xor_sync(0xffffffff, squares, distance);
    float scale = 1.0f / sqrtf(squares / width + 1e-5f);
    for (int i = lane; i < width; i += 32)
        out[token * width + i] = x[i] * scale;
}

void launch_rms_norm(const float *in, float *out, int tokens, int width)
{
    rms_norm<<<(tokens + 3) / 4, 128>>>(in, out, tokens, width);
}

int main()
{
    const int tokens = 75, width = 88;
    float *in, *out;
    cudaMallocManaged(&in, tokens * width * sizeof *in);
    cudaMallocManaged(&out, tokens * width * sizeof *out);
    for (int i = 0; i < tokens * width; i++)
        in[i] = 0.1f * (i % 23 - 11);
    launch_rms_norm(in, out, tokens, width);
    if (cudaDeviceSynchronize() != cudaSuccess)
        return 2;
    for (int token = 0; token < tokens; token++) {
        double squares = 0.0;
        for (int i = token * width; i < (token + 1) * width; i++)
            squares += in[i] * in[i];
        for (int i = token * width; i < (token + 1) * width; i++)
            if (!(fabs(out[i] - in[i] / sqrt(squares / width + 1e-5)) < 1e-4))
                return 1;
    }
    return 0;
}
