// Halo: a seven-point stencil on planes of n x n. A block moves through the planes, and holds one at a time.
constexpr int WIDE = 32, TALL = 4;

static __global__ void diffuse(const float *__restrict__ in, float *__restrict__ out, int n, int planes)
{
    __shared__ float plane[TALL + 2][WIDE + 2];
    const int tx = threadIdx.x, ty = threadIdx.y;
    const int x = blockIdx.x * WIDE + tx, y = blockIdx.y * TALL + ty;
    const bool is_inside = x < n && y < n;
    float below = 0.0f;

    for (int z = 0; z < planes; z++) {
        const int at = (z * n + y) * n + x;
        if (tx == 0)
            plane[ty + 1][0] = is_inside && x > 0 ? in[at - 1] : 0.0f;
        if (tx == WIDE - 1)
            plane[ty + 1][WIDE + 1] = is_inside && x + 1 < n ? in[at + 1] : 0.0f;
        if (ty == 0)
            plane[0][tx + 1] = is_inside && y > 0 ? in[at - n] : 0.0f; // finding: misaligned-access
        if (ty == TALL - 1)
            plane[TALL + 1][tx + 1] = is_inside && y + 1 < n ? in[at + n] : 0.0f; // finding: misaligned-access
        plane[ty + 1][tx + 1] = is_inside ? in[at] : 0.0f; // finding: misaligned-access
        __syncthreads();
        if (is_inside) {
            const float here = plane[ty + 1][tx + 1], above = z + 1 < planes ? in[at + n * n] : 0.0f; // finding: misaligned-access
            const float sides = plane[ty][tx + 1] + plane[ty + 2][tx + 1] + plane[ty + 1][tx] + plane[ty + 1][tx + 2];
            out[at] = here + 0.125f * (sides + below + above - 6.0f * here); // finding: misaligned-access
            below = here;
        }
        __syncthreads();
    }
}

void run(const float *in, float *out, int n, int planes)
{
    diffuse<<<dim3((n + WIDE - 1) / WIDE, (n + TALL - 1) / TALL), dim3(WIDE, TALL)>>>(in, out, n, planes);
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
    const int n = 34, sizes[] = {0, 1, 2, 3, 7}; // no tile, one, two, three and many
    for (int planes : sizes) {
        float *in = filled<float>(n * n * planes, 11), *out = filled<float>(n * n * planes, 3);
        run(in, out, n, planes);
        if (cudaDeviceSynchronize() != cudaSuccess)
            return 2;
        for (int i = 0; i < n * n * planes; i++) {
            const int x = i % n, y = i / n % n, z = i / (n * n);
            const float around = (x > 0 ? in[i - 1] : 0) + (x + 1 < n ? in[i + 1] : 0) + (y > 0 ? in[i - n] : 0) +
                                 (y + 1 < n ? in[i + n] : 0) + (z > 0 ? in[i - n * n] : 0) + (z + 1 < planes ? in[i + n * n] : 0);
            if (out[i] != in[i] + 0.125f * (around - 6.0f * in[i]))
                return 1;
        }
    }
    return 0;
}
