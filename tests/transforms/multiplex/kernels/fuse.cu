// A batch of 1,024-point FFTs, a block for each. A thread holds 16 points in registers through five passes of
// radix 4, and shared memory is needed only to exchange them between two passes.
#define POINTS 1024
#define THREADS 64
#define EACH (POINTS / THREADS)

static __device__ float2 turned(float2 v, float angle)
{
    const float c = cospif(angle), s = sinpif(angle);
    return make_float2(v.x * c - v.y * s, v.x * s + v.y * c);
}

// becomes: static_assert(THREADS == 64 && EACH == 16 && sizeof(exchange) == 8704*take_turn*BlockPair::sync*end_turn*    }
static __global__ void fft(const float2 *in, float2 *out)
{
    __shared__ float2 exchange[POINTS + POINTS / 16];
    const int t = threadIdx.x;
    float2 v[EACH];

#pragma unroll
    for (int i = 0; i < EACH; i++)
        v[i] = in[blockIdx.x * POINTS + i * THREADS + t];
    for (int pass = 0; pass < 5; pass++) {
        const int span = 1 << 2 * pass;
#pragma unroll
        for (int i = 0; i < EACH / 4; i++) {
            const float angle = -0.5f * ((i * THREADS + t) % span) / span;
            const float2 a = v[i], b = turned(v[i + EACH / 4], angle);
            const float2 c = turned(v[i + EACH / 2], 2 * angle), d = turned(v[i + 3 * EACH / 4], 3 * angle);
            v[i] = make_float2(a.x + c.x + (b.x + d.x), a.y + c.y + (b.y + d.y));
            v[i + EACH / 4] = make_float2(a.x - c.x + (b.y - d.y), a.y - c.y - (b.x - d.x));
            v[i + EACH / 2] = make_float2(a.x + c.x - (b.x + d.x), a.y + c.y - (b.y + d.y));
            v[i + 3 * EACH / 4] = make_float2(a.x - c.x - (b.y - d.y), a.y - c.y + (b.x - d.x));
        }
#pragma unroll
        for (int i = 0; i < EACH; i++) {
            const int butterfly = i % (EACH / 4) * THREADS + t;
            const int to = butterfly / span * span * 4 + butterfly % span + i / (EACH / 4) * span;
            exchange[to + to / 16] = v[i];
        }
        __syncthreads();
#pragma unroll
        for (int i = 0; i < EACH; i++)
            v[i] = exchange[i * THREADS + t + (i * THREADS + t) / 16];
        __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < EACH; i++)
        out[blockIdx.x * POINTS + i * THREADS + t] = v[i];
}

void run(const float2 *in, float2 *out, int batch)
{
    fft<<<batch, THREADS>>>(in, out);
}
