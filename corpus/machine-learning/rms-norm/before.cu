// RMS normalization with one thread per token.

__global__ void rms_norm(const float *in, float *out, int tokens, int width)
{
    int token = blockIdx.x * blockDim.x + threadIdx.x;
    if (token >= tokens)
        return;
    const float *x = in + token * width;
    float squares = 0.0f;
    for (int i = 0; i < width; i++)
        squares += x[i] * x[i]; // finding: uncoalesced-access
    float scale = 1.0f / sqrtf(squares / width + 1e-5f);
    for (int i = 0; i < width; i++)
        out[token * width + i] = x[i] * scale; // finding: uncoalesced-access
}

void launch_rms_norm(const float *in, float *out, int tokens, int width)
{
    rms_norm<<<(tokens + 63) / 64, 64>>>(in, out, tokens, width);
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
