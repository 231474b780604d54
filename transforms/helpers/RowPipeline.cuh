// A warp reads ARRAYS rows for each of its threads through shared memory, a line of BYTES at a time.
// While it works on one line, the next is on its way. There are lines for the block's first ROWS threads.
template <int ROWS, typename T, int BYTES, int ARRAYS>
class RowPipeline {
    using Line = RowLine<T, BYTES>;

public:
    static constexpr int WIDTH = Line::WIDTH;
    struct Storage {
        Line lines[2][ARRAYS][ROWS];
    };

    __device__ explicit RowPipeline(Storage &storage) : shared(storage) {}

    // Declines unless the whole warp is here, with rows of one length.
    __device__ bool begin(const T *const (&rows)[ARRAYS], unsigned long long length)
    {
        if (rank >= ROWS || __activemask() != 0xffffffff)
            return false;
        const bool is_alike = length == __shfl_sync(0xffffffff, length, 0);
        if (!__all_sync(0xffffffff, is_alike && length <= 1 << 30))
            return false;
        for (int array = 0; array < ARRAYS; array++)
            own_rows[array] = rows[array];
        columns = (int)length;
        fetch(0);
        return true;
    }

    __device__ void acquire()
    {
        fetch(++tile + 1);
#if __CUDA_ARCH__ >= 800
        asm volatile("cp.async.wait_group 1;" ::: "memory");
#endif
        __syncwarp();
    }

    __device__ const Line &line(int array) const { return shared.lines[tile % 2][array][rank]; }
    __device__ void release() { __syncwarp(); }

private:
    Storage &shared;
    const int rank = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
    const T *own_rows[ARRAYS];
    int columns = 0, tile = -1;

    __device__ void fetch(int next)
    {
        const int own = rank % WIDTH, column = next * WIDTH + own;
        for (int array = 0; array < ARRAYS && next * WIDTH < columns; array++) {
#pragma unroll 8
            for (int i = 0; i < WIDTH; i++) {
                const T *row = (const T *)__shfl_sync(0xffffffff, (size_t)own_rows[array], i, WIDTH);
                copy_async((T *)shared.lines[next % 2][array][rank - own + i].groups + own, row + column, column < columns);
            }
        }
#if __CUDA_ARCH__ >= 800
        asm volatile("cp.async.commit_group;" ::: "memory");
#endif
    }
};
