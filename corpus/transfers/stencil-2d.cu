// Halo: a five-point stencil on n rows. Each block takes a band of rows, and moves along it tile by tile.
constexpr int WIDE = 32, TALL = 4;

static __global__ void smooth(const float *__restrict__ in, float *__restrict__ out, int n, int cols)
{
    __shared__ float tile[TALL + 2][WIDE + 2];
    const int top = blockIdx.x * TALL;

    for (int left = 0; left < cols; left += WIDE) {
        for (int i = threadIdx.y * WIDE + threadIdx.x; i < (TALL + 2) * (WIDE + 2); i += WIDE * TALL) {
            const int y = top + i / (WIDE + 2) - 1, x = left + i % (WIDE + 2) - 1;
            const bool is_inside = y >= 0 && y < n && x >= 0 && x < cols;
            tile[i / (WIDE + 2)][i % (WIDE + 2)] = is_inside ? in[y * cols + x] : 0.0f; // NOLINT(misaligned-access)
        }
        __syncthreads();
        const int r = threadIdx.y + 1, c = threadIdx.x + 1;
        if (top + threadIdx.y < n && left + threadIdx.x < cols)
            out[(top + threadIdx.y) * cols + left + threadIdx.x] =
                0.5f * tile[r][c] + 0.125f * (tile[r - 1][c] + tile[r + 1][c] + tile[r][c - 1] + tile[r][c + 1]);
        __syncthreads();
    }
}

void run(const float *in, float *out, int n, int cols)
{
    smooth<<<(n + TALL - 1) / TALL, dim3(WIDE, TALL)>>>(in, out, n, cols);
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
    const int n = 10, sizes[] = {0, 32, 64, 96, 203}; // no tile, one, two, three and many
    for (int cols : sizes) {
        float *in = filled<float>(n * cols, 11), *out = filled<float>(n * cols, 3);
        run(in, out, n, cols);
        if (cudaDeviceSynchronize() != cudaSuccess)
            return 2;
        auto at = [&](int y, int x) { return y >= 0 && y < n && x >= 0 && x < cols ? in[y * cols + x] : 0.0f; };
        for (int y = 0; y < n; y++)
            for (int x = 0; x < cols; x++)
                if (out[y * cols + x] != 0.5f * at(y, x) + 0.125f * (at(y - 1, x) + at(y + 1, x) + at(y, x - 1) + at(y, x + 1)))
                    return 1;
    }
    return 0;
}
