// A streaming update: one step of Adam, on a grid of fixed size. Each iteration waits for memory three times.
__global__ void adam_step(float *weight, float *mean, float *variance, const float *gradient, float rate, int n)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) { // finding: serialized-loads
        float g = gradient[i];
        float m = 0.75f * mean[i] + 0.25f * g;
        mean[i] = m;
        float v = 0.5f * variance[i] + 0.5f * g * g;
        variance[i] = v;
        weight[i] -= rate * m * rsqrtf(v);
    }
}

void launch_adam_step(float *weight, float *mean, float *variance, const float *gradient, float rate, int n)
{
    adam_step<<<8, 128>>>(weight, mean, variance, gradient, rate, n);
}

int main()
{
    const int n = 9001;
    float *weight, *mean, *variance, *gradient;
    cudaMallocManaged(&weight, n * sizeof *weight);
    cudaMallocManaged(&mean, n * sizeof *mean);
    cudaMallocManaged(&variance, n * sizeof *variance);
    cudaMallocManaged(&gradient, n * sizeof *gradient);
    for (int i = 0; i < n; i++) {
        weight[i] = i % 11;
        mean[i] = 4 * (i % 3);
        gradient[i] = i % 5;
        variance[i] = 32 - gradient[i] * gradient[i];
    }
    launch_adam_step(weight, mean, variance, gradient, 0.5f, n);
    if (cudaDeviceSynchronize() != cudaSuccess)
        return 2;
    for (int i = 0; i < n; i++) {
        float error = weight[i] - (i % 11 - 0.125f * mean[i]);
        if (mean[i] != 3 * (i % 3) + 0.25f * (i % 5) || variance[i] != 16 || error * error > 1e-10f)
            return 1;
    }
    return 0;
}
