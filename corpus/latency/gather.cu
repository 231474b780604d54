// A gather: each block puts one frame of detector samples in channel order, and applies each channel's gain.
__global__ void calibrate(float *out, const float *samples, const int *wiring, const float *gain, int channels)
{
    const int frame = blockIdx.x * channels;

    for (int c = threadIdx.x; c < channels; c += blockDim.x) { // finding: serialized-loads
        int source = wiring[c];
        out[frame + c] = gain[c] * samples[frame + source]; // finding: indirect-access
    }
}

void launch_calibrate(float *out, const float *samples, const int *wiring, const float *gain, int frames,
                      int channels)
{
    calibrate<<<frames, 64>>>(out, samples, wiring, gain, channels);
}

int main()
{
    const int frames = 3, channels = 1032;
    float *out, *samples, *gain;
    int *wiring;
    cudaMallocManaged(&out, frames * channels * sizeof *out);
    cudaMallocManaged(&samples, frames * channels * sizeof *samples);
    cudaMallocManaged(&wiring, channels * sizeof *wiring);
    cudaMallocManaged(&gain, channels * sizeof *gain);
    for (int i = 0; i < frames * channels; i++)
        samples[i] = i;
    for (int c = 0; c < channels; c++) {
        wiring[c] = c * 389 % channels;
        gain[c] = 1 + c % 4;
    }
    launch_calibrate(out, samples, wiring, gain, frames, channels);
    if (cudaDeviceSynchronize() != cudaSuccess)
        return 2;
    for (int f = 0; f < frames; f++)
        for (int c = 0; c < channels; c++)
            if (out[f * channels + c] != gain[c] * (f * channels + wiring[c]))
                return 1;
    return 0;
}
