// The Laplace operator on quadrilateral elements of order 6, with one thread for each element. Node (j, i) of element e is at
// [(j * NODES + i) * n + e]. The field and both its fluxes are live at once.
constexpr int NODES = 7;

static __constant__ double derivative[NODES][NODES], weight[NODES];

static __global__ void __launch_bounds__(128, 3)
stiffness(const double *__restrict__ field, const double *__restrict__ metric, double *__restrict__ result, int n)
{
    for (int e = blockIdx.x * blockDim.x + threadIdx.x; e < n; e += gridDim.x * blockDim.x) {
        const double g_rr = metric[e], g_rs = metric[n + e], g_ss = metric[2 * n + e];
        double u[NODES][NODES], flux_r[NODES][NODES], flux_s[NODES][NODES];

#pragma unroll
        for (int j = 0; j < NODES; j++)
#pragma unroll
            for (int i = 0; i < NODES; i++)
                u[j][i] = field[(j * NODES + i) * n + e];

        // The gradient at each node, through the metric.
#pragma unroll
        for (int j = 0; j < NODES; j++) {
#pragma unroll
            for (int i = 0; i < NODES; i++) {
                double along_r = 0.0, along_s = 0.0;
#pragma unroll
                for (int m = 0; m < NODES; m++) {
                    along_r += derivative[i][m] * u[j][m];
                    along_s += derivative[j][m] * u[m][i];
                }
                flux_r[j][i] = weight[j] * weight[i] * (g_rr * along_r + g_rs * along_s);
                flux_s[j][i] = weight[j] * weight[i] * (g_rs * along_r + g_ss * along_s);
            }
        }

        // Its weak divergence.
#pragma unroll
        for (int j = 0; j < NODES; j++) {
#pragma unroll
            for (int i = 0; i < NODES; i++) {
                double sum = 0.0;
#pragma unroll
                for (int m = 0; m < NODES; m++)
                    sum += derivative[m][i] * flux_r[j][m] + derivative[m][j] * flux_s[m][i];
                result[(j * NODES + i) * n + e] = sum;
            }
        }
    }
}

void run(const double *field, const double *metric, double *result, int n)
{
    const int blocks = (n + 127) / 128;
    stiffness<<<blocks < 1024 ? blocks : 1024, 128>>>(field, metric, result, n);
}

// The energy u . K u of the field u = a r + b s is the area, 4, times a quadratic form in (a, b).
int main()
{
    const int n = 36;
    const double nodes[NODES] = {-1, -0.830223896278567, -0.468848793470714, 0, 0.468848793470714, 0.830223896278567, 1};
    double slopes[NODES][NODES] = {}, weights[NODES], legendre[NODES], *field, *metric, *result;
    for (int i = 0; i < NODES; i++) {
        const double square = nodes[i] * nodes[i];
        legendre[i] = (((231 * square - 315) * square + 105) * square - 5) / 16;
        weights[i] = 2 / (42 * legendre[i] * legendre[i]);
    }
    for (int i = 0; i < NODES; i++)
        for (int m = 0; m < NODES; m++)
            if (m != i) {
                slopes[i][m] = legendre[i] / (legendre[m] * (nodes[i] - nodes[m]));
                slopes[i][i] -= slopes[i][m];
            }
    cudaMemcpyToSymbol(derivative, slopes, sizeof slopes);
    cudaMemcpyToSymbol(weight, weights, sizeof weights);
    cudaMallocManaged(&field, NODES * NODES * n * sizeof(double));
    cudaMallocManaged(&metric, 3 * n * sizeof(double));
    cudaMallocManaged(&result, NODES * NODES * n * sizeof(double));
    for (int e = 0; e < n; e++) {
        metric[e] = 1 + 0.1 * e, metric[n + e] = 0.25, metric[2 * n + e] = 2;
        for (int node = 0; node < NODES * NODES; node++)
            field[node * n + e] = 3 * nodes[node % NODES] + e * nodes[node / NODES];
    }
    run(field, metric, result, n);
    if (cudaDeviceSynchronize() != cudaSuccess)
        return 2;
    for (int e = 0; e < n; e++) {
        double energy = 0;
        for (int node = 0; node < NODES * NODES; node++)
            energy += field[node * n + e] * result[node * n + e];
        if (!(fabs(energy / (4 * (9 * metric[e] + 6 * e * metric[n + e] + e * e * metric[2 * n + e])) - 1) < 1e-10))
            return 1;
    }
    return 0;
}
