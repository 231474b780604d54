// Cooling particles that are stored one array per field. The kernel fetches only the two that it needs.

struct Particles {
    float *position[3], *velocity[3];
    float *mass, *charge, *temperature, *emissivity;
};

__global__ void cool(Particles particles, float dt, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        particles.temperature[i] *= 1.0f - dt * particles.emissivity[i];
}

void launch_cool(Particles particles, float dt, int n)
{
    cool<<<(n + 127) / 128, 128>>>(particles, dt, n);
}

int main()
{
    const int n = 1003;
    Particles particles = {};
    cudaMallocManaged(&particles.temperature, n * sizeof *particles.temperature);
    cudaMallocManaged(&particles.emissivity, n * sizeof *particles.emissivity);
    for (int i = 0; i < n; i++) {
        particles.temperature[i] = 300 + i;
        particles.emissivity[i] = i % 4;
    }
    launch_cool(particles, 0.125f, n);
    if (cudaDeviceSynchronize() != cudaSuccess)
        return 2;
    for (int i = 0; i < n; i++)
        if (particles.temperature[i] != (300 + i) * (1.0f - 0.125f * (i % 4)))
            return 1;
    return 0;
}
