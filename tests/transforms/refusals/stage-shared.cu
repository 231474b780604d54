// refused: may leave the loop on line * early
__global__ void stops_at_zero(const int *a, int *lengths, int cols)
{
    for (int c = 0; c < cols; c++) {
        if (!a[threadIdx.x * cols + c])
            break;
        lengths[threadIdx.x] = c;
    }
}

// refused: is not accessed in every iteration
__global__ void skips_some(int *__restrict__ a, const int *__restrict__ keep, int cols)
{
    for (int c = 0; c < cols; c++) {
        if (keep[c])
            continue;
        a[threadIdx.x * cols + c] = 0;
    }
}

// refused: does not count by one towards a fixed bound
__global__ void may_overwrite_its_bound(int *a, const int *lengths, int cols)
{
    for (int c = 0; c < lengths[threadIdx.x]; c++)
        a[threadIdx.x * cols + c] = 0;
}

// refused: its range cannot be checked
__global__ void gathers(float *a, const float *table, const int *picks, int cols)
{
    for (int c = 0; c < cols; c++)
        a[threadIdx.x * cols + c] = table[picks[c]];
}

// refused: uses a barrier
__global__ void waits(int *a, int cols)
{
    for (int c = 0; c < cols; c++) {
        a[threadIdx.x * cols + c] = c;
        __syncthreads();
    }
}

// refused: no whole warp
__global__ void odd_rows_only(int *a, int cols)
{
    if (threadIdx.x % 2)
        for (int c = 0; c < cols; c++)
            a[threadIdx.x * cols + c] = c;
}

// refused: cannot write down ahead of the iteration
__global__ void index_moved_by_reference(int *a, int cols)
{
    int at = threadIdx.x * cols, &same = at;
    for (int c = 0; c < cols; c++) {
        same++;
        a[at] = c;
    }
}

// refused: cannot write down ahead of the iteration
__global__ void constant_of_the_loop(int *a, int cols)
{
    for (int c = 0; c < cols; c++) {
        static const int SKIP = 32;
        a[threadIdx.x * cols + c + 2 * SKIP] = c;
    }
}

struct fixed_point {
    int bits;
    __device__ fixed_point(int whole) : bits(whole << 8) {}
};

// refused: a type that we cannot write down
__global__ void elements_with_a_constructor(fixed_point *a, int cols)
{
    for (int c = 0; c < cols; c++)
        a[threadIdx.x * cols + c] = fixed_point(c);
}

// refused: iterations 8 apart meet in `a`
__global__ void reaches_back(int *a, int cols)
{
    for (int c = 8; c < cols; c++)
        a[threadIdx.x * cols + c] = a[threadIdx.x * cols + c - 8];
}

#define BELOW(a, b) ((a) < (b))

// refused: does not count by one towards a fixed bound
__global__ void test_in_a_macro(int *a, int cols)
{
    for (int c = 0; BELOW(c, cols); c++)
        a[threadIdx.x * cols + c] = c;
}

// refused: does not count by one towards a fixed bound
__global__ void test_in_words(int *a, int cols)
{
    for (int c = 0; c not_eq cols; c++)
        a[threadIdx.x * cols + c] = c;
}

typedef volatile int flag;
using input = const short;

// refused: uses a volatile type
__global__ void hides_volatile(flag *a, int cols)
{
    for (int c = 0; c < cols; c++)
        a[threadIdx.x * cols + c] = c;
}

// refused: a type that we cannot write down
__global__ void hides_const(input *a, int *out, int cols)
{
    int sum = 0;
    for (int c = 0; c < cols; c++)
        sum += a[threadIdx.x * cols + c];
    out[threadIdx.x] = sum;
}

struct point {
    float x, y, z;
};

// refused: nothing fits
__global__ void record_before_a_comma(point *a, point origin, int unused) { a[threadIdx.x] = origin, (void)unused; }

// refused: beside its dynamic shared memory
__global__ void has_dynamic_memory(int *a, int cols)
{
    extern __shared__ int scratch[];
    scratch[threadIdx.x] = 1;
    for (int c = 0; c < cols; c++)
        a[threadIdx.x * cols + c] = c;
}

// refused: nothing fits
__global__ void one_column(const float *a, float *out, int cols) { out[threadIdx.x] = a[threadIdx.x * cols]; }

// refused: is not a plain assignment that ends the kernel
__global__ void reads_its_store(float *out, float *copy, int n)
{
    out[threadIdx.x * n + threadIdx.y] = 1;
    copy[threadIdx.y * n + threadIdx.x] += 1;
}

// refused: an earlier store may change
__global__ void stores_first(const float *in, float *out, int n)
{
    out[threadIdx.y * n + threadIdx.x] = 1;
    out[threadIdx.y * n + threadIdx.x] += in[threadIdx.x * n + threadIdx.y];
}

// refused: depends on more than the indices and parameters
__global__ void guarded_by_data(const float *in, float *out, int n)
{
    if (in[threadIdx.y * n + threadIdx.x] > 0)
        out[threadIdx.x * n + threadIdx.y] = 1;
}

// refused: has a `using`
__global__ void names_a_type(const float *in, float *out, int n)
{
    using index = long;
    index from = threadIdx.x * n + threadIdx.y;
    out[threadIdx.y * n + threadIdx.x] = in[from];
}

// refused: some threads skip the loop
__global__ void guarded_planes(const float *in, float *out, int n, int planes)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= n || y >= n)
        return;
    for (int p = 0; p < planes; p++)
        out[(p * n + x) * n + y] = in[(p * n + y) * n + x];
}

// refused: may not all take the same steps
__global__ void uneven_planes(const float *in, float *out, int n)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    for (int p = 0; p < y; p++)
        out[(p * n + x) * n + y] = in[(p * n + y) * n + x];
}

// refused: is not accessed in every iteration
__global__ void stored_in_two_of_three_arms(float *out, int cols)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    for (int c = 0; c < cols; c++)
        if (c % 3 == 0)
            out[row * cols + c] = 1;
        else if (c % 3 == 1)
            out[row * cols + c] = 2;
}

// refused: is not accessed in every iteration
__global__ void one_part_of_a_conjunction(int *a, int cols, int low, int high)
{
    for (int c = 0; c < cols; c++)
        if (c > low && c < high)
            a[threadIdx.x * cols + c] = 1;
        else if (c <= low)
            a[threadIdx.x * cols + c] = 0;
}
