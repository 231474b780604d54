// refused: which --unsafe-fixes allows
static __global__ void float_sum(const float *a, float *out, int cols)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int c = 0; c < cols; c++)
        sum += a[row * cols + c];
    out[row] = sum;
}

// refused: `hash` is not a plain sum
static __global__ void ordered(const int *a, int *out, int cols)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x, hash = 0;
    for (int c = 0; c < cols; c++)
        hash = hash * 31 + a[row * cols + c];
    out[row] = hash;
}

// refused: `sum` is not a plain sum
static __global__ void truncates(const int *a, long long *out, int cols)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    long long sum = 0;
    for (int c = 0; c < cols; c++)
        sum = (int)sum + (long long)a[row * cols + c];
    out[row] = sum;
}

// refused: also reached through a pointer
static __global__ void watches_its_sum(const int *a, int *out, int cols)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x, sum = 0, *so_far = &sum;
    for (int c = 0; c < cols; c++)
        sum += a[row * cols + c] ^ *so_far;
    out[row] = sum;
}

// refused: may not all be in view
static __global__ void address_taken(const int *a, int *out, int cols)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x, sum = 0;
    for (int c = 0; c < cols; c++)
        sum += a[row * cols + c];
    out[row] = sum;
}

// refused: is not a constant number of whole warps
static __global__ void ragged_block(const int *a, int *out, int cols)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x, sum = 0;
    for (int c = 0; c < cols; c++)
        sum += a[row * cols + c];
    out[row] = sum;
}

// refused: uses `threadIdx.x` for more than the number of its row
static __global__ void uses_its_lane(const int *a, int *out, int cols)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x, sum = 0;
    for (int c = 0; c < cols; c++)
        sum += a[row * cols + c];
    out[row] = sum + threadIdx.x;
}

auto *const pointer = address_taken;

void run(float *x, int *a, int *out, int blocks, int cols)
{
    float_sum<<<blocks, 128>>>(x, x, cols);
    ordered<<<blocks, 128>>>(a, out, cols);
    truncates<<<blocks, 128>>>(a, (long long *)out, cols);
    watches_its_sum<<<blocks, 128>>>(a, out, cols);
    address_taken<<<blocks, 128>>>(a, out, cols);
    ragged_block<<<blocks, 100>>>(a, out, cols);
    uses_its_lane<<<blocks, 128>>>(a, out, cols);
}
