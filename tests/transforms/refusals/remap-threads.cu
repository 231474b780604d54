#define CELL int r = blockIdx.x * blockDim.x + threadIdx.x, c = blockIdx.y * blockDim.y + threadIdx.y

// refused: uses a shuffle or a vote
__global__ void shuffles(float *a, int cols)
{
    int r = threadIdx.x, c = threadIdx.y;
    a[r * cols + c] = __shfl_up_sync(0xffffffff, a[r * cols + c], 1);
}

// refused: `threadIdx.x` is read through a macro
__global__ void index_in_macro(float *a, int cols)
{
    CELL;
    a[r * cols + c] = 1;
}

__device__ int lane() { return threadIdx.x % 32; }

// refused: inside a called function
__global__ void index_in_callee(float *a, int cols) { a[threadIdx.x * cols + threadIdx.y] = lane(); }

// refused: the order of its atomics
__global__ void takes_tickets(int *a, int *next, int cols) { a[threadIdx.x * cols + threadIdx.y] = atomicAdd(next, 1); }

// refused: in code that this build leaves out
__global__ void has_inactive_code(float *a, int cols)
{
    a[threadIdx.x * cols + threadIdx.y] = 1;
#ifdef MARK
    a[threadIdx.x * cols + threadIdx.y] += threadIdx.x;
#endif
}

// refused: it would remove no warning
__global__ void strided_both_ways(float *a, int cols, int depth) { a[(threadIdx.x * cols + threadIdx.y) * depth] = 1; }

// refused: no guard shows
static __global__ void unguarded(float *a, int rows, int cols)
{
    int id = blockIdx.x * blockDim.x + threadIdx.x;
    a[id % rows * cols + id / rows] = 1;
}

// refused: is also used unsplit
static __global__ void stores_its_id(float *a, int rows, int cols)
{
    int id = blockIdx.x * blockDim.x + threadIdx.x;
    if (id < rows * cols)
        a[id % rows * cols + id / rows] = id;
}

// refused: every launch has a thread for each value
static __global__ void short_grid(float *a, int rows, int cols)
{
    int id = blockIdx.x * blockDim.x + threadIdx.x;
    if (id < rows * cols)
        a[id % rows * cols + id / rows] = 1;
}

// refused: numbers of one type
static __global__ void would_turn_unsigned(float *a, int rows, unsigned cols)
{
    int id = blockIdx.x * blockDim.x + threadIdx.x;
    if (id < rows * cols)
        a[id % rows * cols + id / rows] = 1;
}

// refused: not all plain names
static __global__ void hides_an_extent(float *a, int rows, int cols)
{
    int id = blockIdx.x * blockDim.x + threadIdx.x;
    if (id < rows * cols) {
        int cols = 3;
        a[id % rows * 4096 + id / rows] = cols;
    }
}

void run(float *a, int rows, int cols)
{
    hides_an_extent<<<(rows * cols + 255) / 256, 256>>>(a, rows, cols);
    unguarded<<<(rows * cols + 255) / 256, 256>>>(a, rows, cols);
    stores_its_id<<<(rows * cols + 255) / 256, 256>>>(a, rows, cols);
    short_grid<<<rows * cols / 256, 256>>>(a, rows, cols);
    would_turn_unsigned<<<(rows * cols + 255) / 256, 256>>>(a, rows, cols);
}
