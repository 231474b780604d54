// Sequential: every thread sums its energy in springs to all sources, which pass through shared memory in batches.
constexpr int BATCH = 32;

static __global__ void potentials(const float4 *sources, const float *points, float *out, int n, int cols)
{
    __shared__ float4 batch[BATCH];
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    const float here = i < n ? points[i] : 0.0f;
    float sum = 0.0f;

    for (int first = 0; first < cols; first += BATCH) {
        __syncthreads();
        const int source = first + threadIdx.x;
        if (source < cols)
            batch[threadIdx.x] = sources[source];
        else
            batch[threadIdx.x] = make_float4(0.0f, 0.0f, 0.0f, 0.0f);
        __syncthreads();
        for (int j = 0; j < BATCH; j++) {
            const float4 s = batch[j];
            sum += s.w * ((s.x - here) * (s.x - here) + s.y * s.y + s.z * s.z);
        }
    }
    if (i < n)
        out[i] = sum;
}

void run(const float4 *sources, const float *points, float *out, int n, int cols)
{
    potentials<<<(n + BATCH - 1) / BATCH, BATCH>>>(sources, points, out, n, cols);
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
    const int n = 40, sizes[] = {0, 32, 64, 96, 203}; // no tile, one, two, three and many
    for (int cols : sizes) {
        float *sources = filled<float>(4 * cols, 5), *points = filled<float>(n, 11), *out = filled<float>(n, 3);
        run((float4 *)sources, points, out, n, cols);
        if (cudaDeviceSynchronize() != cudaSuccess)
            return 2;
        for (int i = 0; i < n; i++) {
            float sum = 0.0f;
            for (const float *s = sources; s < sources + 4 * cols; s += 4)
                sum += s[3] * ((s[0] - points[i]) * (s[0] - points[i]) + s[1] * s[1] + s[2] * s[2]);
            if (out[i] != sum)
                return 1;
        }
    }
    return 0;
}
