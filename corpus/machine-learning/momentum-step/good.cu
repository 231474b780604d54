// An optimizer step in a grid-stride loop: at each step, neighbouring lanes take neighbouring weights.
constexpr int PER_THREAD = 32;

__global__ void momentum_step(float *weight, float *velocity, const float *gradient, int n)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) { // finding: serialized-loads
        float v = 0.875f * velocity[i] + gradient[i];
        velocity[i] = v;
        weight[i] -= 0.125f * v;
    }
}

void launch_momentum_step(float *weight, float *velocity, const float *gradient, int n)
{
    int per_block = 64 * PER_THREAD;
    momentum_step<<<(n + per_block - 1) / per_block, 64>>>(weight, velocity, gradient, n);
}

int main()
{
    const int n = 5003;
    float *weight, *velocity, *gradient;
    cudaMallocManaged(&weight, n * sizeof *weight);
    cudaMallocManaged(&velocity, n * sizeof *velocity);
    cudaMallocManaged(&gradient, n * sizeof *gradient);
    for (int i = 0; i < n; i++) {
        weight[i] = i % 11;
        velocity[i] = 8.0f;
        gradient[i] = i % 5;
    }
    launch_momentum_step(weight, velocity, gradient, n);
    if (cudaDeviceSynchronize() != cudaSuccess)
        return 2;
    for (int i = 0; i < n; i++)
        if (velocity[i] != 7 + i % 5 || weight[i] != i % 11 - 0.125f * velocity[i])
            return 1;
    return 0;
}
