// Cooling an array of particle records. The kernel needs two fields, and fetches all ten.

struct Particle {
    float position[3], velocity[3];
    float mass, charge, temperature, emissivity;
};

__global__ void cool(Particle *particles, float dt, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        particles[i].temperature *= 1.0f - dt * particles[i].emissivity; // finding: uncoalesced-access
}

void launch_cool(Particle *particles, float dt, int n)
{
    cool<<<(n + 127) / 128, 128>>>(particles, dt, n);
}

int main()
{
    const int n = 1003;
    Particle *particles;
    cudaMallocManaged(&particles, n * sizeof *particles);
    for (int i = 0; i < n; i++) {
        particles[i].temperature = 300 + i;
        particles[i].emissivity = i % 4;
    }
    launch_cool(particles, 0.125f, n);
    if (cudaDeviceSynchronize() != cudaSuccess)
        return 2;
    for (int i = 0; i < n; i++)
        if (particles[i].temperature != (300 + i) * (1.0f - 0.125f * (i % 4)))
            return 1;
    return 0;
}
