// A speech detector: a strided convolution turns each frame of audio into two features, and a small network
// scores them. The samples are needed only for the convolution; the weights stay in shared memory to the end.
#define THREADS 64
#define STRIDE 81 // odd, so that the frames' reads meet no bank conflict
#define TAPS 96
#define HIDDEN 128
#define SPAN (THREADS * STRIDE + TAPS)

static __global__ void detect( // finding: shared-memory-occupancy
    const float4 *audio, const float2 *taps, const float4 *units, float *scores, int vectors, int frames)
{
    __shared__ float4 weights[HIDDEN];
    __shared__ float4 tile[SPAN / 4];
    const int frame = blockIdx.x * THREADS + threadIdx.x, first = blockIdx.x * (THREADS * STRIDE / 4);
    float low = 0.0f, high = 0.0f, score = 0.0f;

    for (int i = threadIdx.x; i < HIDDEN; i += THREADS)
        weights[i] = units[i];
#pragma unroll 4
    for (int i = threadIdx.x; i < SPAN / 4; i += THREADS)
        tile[i] = audio[min(first + i, vectors - 1)];
    __syncthreads();
    for (int k = 0; k < TAPS; k++) {
        const float sample = reinterpret_cast<const float *>(tile)[threadIdx.x * STRIDE + k];
        const float2 tap = taps[k];
        low += tap.x * sample;
        high += tap.y * sample;
    }

    for (int unit = 0; unit < HIDDEN; unit++) {
        const float4 w = weights[unit];
        const float x = 0.001f * (w.x * low - w.y * high) + w.z;
        score += w.w * 0.5f * x * (1.0f + tanhf(0.7978846f * (x + 0.044715f * x * x * x)));
    }
    if (frame < frames)
        scores[frame] = score;
}

// The audio has TAPS samples more than the frames step over, in whole vectors.
void run(const float4 *audio, const float2 *taps, const float4 *units, float *scores, int frames)
{
    const int blocks = (frames + THREADS - 1) / THREADS;
    detect<<<blocks, THREADS>>>(audio, taps, units, scores, (frames * STRIDE + TAPS) / 4, frames);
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
    const int frames = 2 * THREADS + 13;
    float *audio = filled<float>(frames * STRIDE + TAPS, 23), *taps = filled<float>(2 * TAPS, 5);
    float *units = filled<float>(4 * HIDDEN, 3), *scores = filled<float>(frames, 3);
    run((const float4 *)audio, (const float2 *)taps, (const float4 *)units, scores, frames);
    if (cudaDeviceSynchronize() != cudaSuccess)
        return 2;
    for (int frame = 0; frame < frames; frame++) {
        double low = 0, high = 0, score = 0;
        for (int k = 0; k < TAPS; k++) {
            low += taps[2 * k] * audio[frame * STRIDE + k];
            high += taps[2 * k + 1] * audio[frame * STRIDE + k];
        }
        for (const float *w = units; w < units + 4 * HIDDEN; w += 4) {
            const double x = 0.001 * (w[0] * low - w[1] * high) + w[2];
            score += w[3] * 0.5 * x * (1 + tanh(0.7978846 * (x + 0.044715 * x * x * x)));
        }
        if (fabs(scores[frame] - score) > 0.01)
            return 1;
    }
    return 0;
}
