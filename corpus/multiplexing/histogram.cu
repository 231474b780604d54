// Spectra of two detector channels, with 12-bit readings. A block counts its share of one channel, adds that to
// the total, and then does the same for the other.
#define BINS 4096
#define THREADS 128
#define SHARE 2048

static __global__ void histograms( // finding: shared-memory-occupancy
    const unsigned *energies, const unsigned *delays, const float *weights, unsigned *energy_counts,
    int *delay_scores, int n)
{
    __shared__ unsigned counts[BINS];
    __shared__ int scores[BINS];
    const int first = blockIdx.x * SHARE, end = min(first + SHARE, n);

    for (int bin = threadIdx.x; bin < BINS; bin += THREADS)
        counts[bin] = 0;
    __syncthreads();
    for (int i = first + threadIdx.x; i < end; i += THREADS)
        atomicAdd(&counts[energies[i] % BINS], 1); // finding: indirect-access
    __syncthreads();
    for (int bin = threadIdx.x; bin < BINS; bin += THREADS)
        atomicAdd(&energy_counts[bin], counts[bin]);

    // Delays are weighted, in sixteenths.
    for (int bin = threadIdx.x; bin < BINS; bin += THREADS)
        scores[bin] = 0;
    __syncthreads();
    for (int i = first + threadIdx.x; i < end; i += THREADS)
        atomicAdd(&scores[delays[i] % BINS], (int)(16 * weights[i])); // finding: indirect-access
    __syncthreads();
    for (int bin = threadIdx.x; bin < BINS; bin += THREADS)
        atomicAdd(&delay_scores[bin], scores[bin]);
}

void run(const unsigned *energies, const unsigned *delays, const float *weights, unsigned *energy_counts,
         int *delay_scores, int n)
{
    histograms<<<(n + SHARE - 1) / SHARE, THREADS>>>(energies, delays, weights, energy_counts, delay_scores, n);
}

template <typename T>
static T *filled(int count, int period)
{
    T *data;
    cudaMallocManaged(&data, (count + 1) * sizeof(T));
    for (int i = 0; i < count; i++)
        data[i] = i * 7 % period;
    return data;
}

int main()
{
    const int n = 2 * SHARE + 77;
    unsigned *energies = filled<unsigned>(n, 1009), *delays = filled<unsigned>(n, 4001);
    unsigned *counts = filled<unsigned>(BINS, 1);
    int *scores = filled<int>(BINS, 1);
    float *weights = filled<float>(n, 5);
    run(energies, delays, weights, counts, scores, n);
    if (cudaDeviceSynchronize() != cudaSuccess)
        return 2;
    for (int i = 0; i < n; i++) {
        counts[energies[i]]--;
        scores[delays[i]] -= 16 * weights[i];
    }
    for (int bin = 0; bin < BINS; bin++)
        if (counts[bin] || scores[bin])
            return 1;
    return 0;
}
