// Squared distances from every probe to every atom. A block fills a probe's row of the table together.

__host__ __device__ inline float squared_distance(float2 a, float2 b)
{
    return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
}

__global__ void pair_distances(const float2 *probes, const float2 *atoms, float *table, int n_probes, int n_atoms)
{
    int p = blockIdx.x;
    float2 probe = probes[p];
    for (int a = threadIdx.x; a < n_atoms; a += blockDim.x)
        table[p * n_atoms + a] = squared_distance(probe, atoms[a]);
}

void launch_pair_distances(const float2 *probes, const float2 *atoms, float *table, int n_probes, int n_atoms)
{
    pair_distances<<<n_probes, 64>>>(probes, atoms, table, n_probes, n_atoms);
}

int main()
{
    const int n_probes = 53, n_atoms = 152;
    float2 *probes, *atoms;
    float *table;
    cudaMallocManaged(&probes, n_probes * sizeof *probes);
    cudaMallocManaged(&atoms, n_atoms * sizeof *atoms);
    cudaMallocManaged(&table, n_probes * n_atoms * sizeof *table);
    for (int p = 0; p < n_probes; p++)
        probes[p] = make_float2(p % 8, p / 8);
    for (int a = 0; a < n_atoms; a++)
        atoms[a] = make_float2(a % 13 - 6, a / 13);
    launch_pair_distances(probes, atoms, table, n_probes, n_atoms);
    if (cudaDeviceSynchronize() != cudaSuccess)
        return 2;
    for (int i = 0; i < n_probes * n_atoms; i++)
        if (table[i] != squared_distance(probes[i / n_atoms], atoms[i % n_atoms]))
            return 1;
    return 0;
}
