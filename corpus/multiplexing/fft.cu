// A radar's range profiles, a block for each pulse. The echo is summed over the targets in registers; only its
// zero-padded FFT, which goes back and forth between two buffers, needs shared memory.
#define SAMPLES 1024
#define POINTS (2 * SAMPLES)
#define THREADS 128
#define EACH (SAMPLES / THREADS)

static __global__ void range_profiles( // finding: shared-memory-occupancy
    const float *beats, const float *strengths, float *power, int targets)
{
    __shared__ float2 buffers[2][POINTS];
    const int pulse = blockIdx.x, t = threadIdx.x;
    float2 echo[EACH] = {};

    for (int target = 0; target < targets; target++) {
        const float beat = beats[pulse * targets + target], strength = strengths[target];
#pragma unroll
        for (int i = 0; i < EACH; i++) {
            const int sample = i * THREADS + t;
            const float phase = 2.0f * beat * sample / POINTS, fading = strength / (1.0f + 0.001f * sample);
            echo[i].x += fading * cospif(phase);
            echo[i].y += fading * sinpif(phase);
        }
    }

#pragma unroll
    for (int i = 0; i < EACH; i++) {
        buffers[0][i * THREADS + t] = echo[i];
        buffers[0][SAMPLES + i * THREADS + t] = make_float2(0.0f, 0.0f);
    }
    int from = 0;
    for (int span = 1; span < POINTS; span *= 2, from ^= 1) {
        __syncthreads();
        for (int i = t; i < POINTS / 2; i += THREADS) {
            const float c = cospif(-1.0f * (i % span) / span), s = sinpif(-1.0f * (i % span) / span);
            const float2 a = buffers[from][i], v = buffers[from][i + POINTS / 2];
            const float2 b = make_float2(v.x * c - v.y * s, v.x * s + v.y * c);
            buffers[from ^ 1][2 * i - i % span] = make_float2(a.x + b.x, a.y + b.y); // finding: bank-conflict
            buffers[from ^ 1][2 * i - i % span + span] = make_float2(a.x - b.x, a.y - b.y); // finding: bank-conflict
        }
    }
    __syncthreads();
    for (int i = t; i < SAMPLES; i += THREADS) {
        const float2 v = buffers[from][i];
        power[pulse * SAMPLES + i] = v.x * v.x + v.y * v.y;
    }
}

void run(const float *beats, const float *strengths, float *power, int pulses, int targets)
{
    range_profiles<<<pulses, THREADS>>>(beats, strengths, power, targets);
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
    const int pulses = 3, targets = 3;
    float *beats = filled<float>(pulses * targets, 101), *strengths = filled<float>(targets, 5);
    float *power = filled<float>(pulses * SAMPLES, 3);
    run(beats, strengths, power, pulses, targets);
    if (cudaDeviceSynchronize() != cudaSuccess)
        return 2;
    for (int k = 0; k < pulses * SAMPLES; k += 13) {
        double re = 0, im = 0;
        for (int j = 0; j < SAMPLES * targets; j++) {
            const int sample = j / targets, target = j % targets;
            const double beat = beats[k / SAMPLES * targets + target] - k % SAMPLES;
            re += strengths[target] / (1 + 0.001 * sample) * cos(6.283185307179586 * beat * sample / POINTS);
            im += strengths[target] / (1 + 0.001 * sample) * sin(6.283185307179586 * beat * sample / POINTS);
        }
        if (fabs(sqrt(power[k]) - hypot(re, im)) > 0.01)
            return 1;
    }
    return 0;
}
