// The viscosity of a gas mixture by Wilke's rule. Every species meets every other, so all their values are live at once.
constexpr int N_SPECIES = 24, BLOCK = 256;

struct Species {
    double weight_scale[N_SPECIES][N_SPECIES]; // (W_j / W_k)^(1/4)
    double pair_scale[N_SPECIES][N_SPECIES];   // 1 / sqrt(8 (1 + W_k / W_j))
    double fit[N_SPECIES][3];                  // ln sqrt(viscosity), as a polynomial in ln T
};
static __constant__ Species species;

static __host__ __device__ double polynomial(const double *fit, double x)
{
    return fit[0] + x * (fit[1] + x * fit[2]);
}

static __global__ void __launch_bounds__(BLOCK, 4)
mix_viscosity(const double *__restrict__ temperature, const double *__restrict__ mole_fractions, double *__restrict__ viscosity, int n)
{
    const int point = blockIdx.x * blockDim.x + threadIdx.x;
    if (point >= n)
        return;
    const double log_t = log(fabs(temperature[point]));
    double x[N_SPECIES], root[N_SPECIES], inverse_root[N_SPECIES];

    // Each species by itself.
#pragma unroll
    for (int k = 0; k < N_SPECIES; k++) {
        x[k] = fmax(mole_fractions[k * n + point], 1e-12);
        root[k] = exp(polynomial(species.fit[k], log_t));
        inverse_root[k] = 1.0 / root[k];
    }

    double mixture = 0.0;
#pragma unroll
    for (int k = 0; k < N_SPECIES; k++) {
        double crowding = 0.0;
#pragma unroll
        for (int j = 0; j < N_SPECIES; j++) {
            const double ratio = 1.0 + root[k] * inverse_root[j] * species.weight_scale[k][j];
            crowding += x[j] * ratio * ratio * species.pair_scale[k][j];
        }
        const double share = x[k] * root[k] * root[k] / crowding;
        mixture += share;
    }
    viscosity[point] = mixture;
}

void run(const double *temperature, const double *mole_fractions, double *viscosity, int n)
{
    mix_viscosity<<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(temperature, mole_fractions, viscosity, n);
}

static double expected(const Species &table, double temperature, const double *x, int pitch)
{
    double pure[N_SPECIES], mixture = 0.0;
    for (int k = 0; k < N_SPECIES; k++)
        pure[k] = exp(2 * polynomial(table.fit[k], log(temperature)));
    for (int k = 0; k < N_SPECIES; k++) {
        double crowding = 0.0;
        for (int j = 0; j < N_SPECIES; j++)
            crowding += x[j * pitch] * pow(1 + sqrt(pure[k] / pure[j]) * table.weight_scale[k][j], 2) * table.pair_scale[k][j];
        mixture += x[k * pitch] * pure[k] / crowding;
    }
    return mixture;
}

int main()
{
    const int n = 44;
    static Species table; // made-up species
    double *temperature, *fractions, *viscosity;
    for (int k = 0; k < N_SPECIES; k++) {
        table.fit[k][0] = -7.5 - 0.02 * k, table.fit[k][1] = 0.35, table.fit[k][2] = -0.001 * (k % 3);
        for (int j = 0; j < N_SPECIES; j++) {
            table.weight_scale[k][j] = pow((2.0 + j) / (2.0 + k), 0.25);
            table.pair_scale[k][j] = 1 / sqrt(8 * (1 + (2.0 + k) / (2.0 + j)));
        }
    }
    cudaMemcpyToSymbol(species, &table, sizeof table);
    cudaMallocManaged(&temperature, n * sizeof(double));
    cudaMallocManaged(&fractions, N_SPECIES * n * sizeof(double));
    cudaMallocManaged(&viscosity, n * sizeof(double));
    for (int i = 0; i < N_SPECIES * n; i++) {
        temperature[i % n] = 300 + 40 * (i % n);
        fractions[i] = (1 + i * 7 % 11) / (6.0 * N_SPECIES);
    }
    run(temperature, fractions, viscosity, n);
    if (cudaDeviceSynchronize() != cudaSuccess)
        return 2;
    for (int i = 0; i < n; i++)
        if (!(fabs(viscosity[i] / expected(table, temperature[i], fractions + i, n) - 1) < 1e-12))
            return 1;
    return 0;
}
