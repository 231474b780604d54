// refused: nothing fits
__global__ void guarded_by_a_choice(const float *in, float *out, int n)
{
    out[threadIdx.x] = threadIdx.x < n ? in[2 * threadIdx.x] + in[2 * threadIdx.x + 1] : 0;
}

// refused: nothing fits
__global__ void guarded_by_and(const float *in, int *out, int n)
{
    out[threadIdx.x] = threadIdx.x < n && in[2 * threadIdx.x] > in[2 * threadIdx.x + 1];
}

// refused: nothing fits
__global__ void starts_at_an_odd_element(const float *in, float *out)
{
    out[threadIdx.x] = in[2 * threadIdx.x + 1] + in[2 * threadIdx.x + 2];
}

// refused: nothing fits
__global__ void read_back_in_braces(float *out, float *seen)
{
    {
        out[2 * threadIdx.x] = 1;
        seen[threadIdx.x] = seen[threadIdx.x + 1024];
    }
    out[2 * threadIdx.x + 1] = 2;
}

// refused: may overlap * between the accesses
__global__ void may_be_one_buffer(const float *in, float *out)
{
    out[2 * threadIdx.x] = in[2 * threadIdx.x];
    out[2 * threadIdx.x + 1] = in[2 * threadIdx.x + 1];
}

// refused: `at` changes between the accesses
__global__ void moves_on(float *out)
{
    int at = 2 * threadIdx.x;
    out[at] = 1;
    at++;
    out[at] = 2;
}

#define REAL float

// refused: no vector type in every build
__global__ void type_from_a_macro(const REAL *in, REAL *out)
{
    out[threadIdx.x] = in[2 * threadIdx.x] + in[2 * threadIdx.x + 1];
}
