// The macro has no parentheses, and the pragma has to stay with its loop.
#define PER_THREAD 1 << 5

static __global__ void negate(const float *__restrict__ in, float *__restrict__ out, int n)
{
    int first = (blockIdx.x * blockDim.x + threadIdx.x) * (PER_THREAD);
#pragma unroll 4
    for (int k = 0; k < PER_THREAD; k++) {
        int i = first + k;
        if (i < n)
            out[i] = -in[i];
    }
}

void run(const float *in, float *out, int n) { negate<<<n / 4096 + 1, 128>>>(in, out, n); }
