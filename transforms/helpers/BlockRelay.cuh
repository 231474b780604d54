// Two blocks that run as one, stacked along z, and hand its shared memory back and forth.
// Each goes on with its own work while the other has its turn. Block z waits for its turn at barrier z.
struct BlockRelay {
    bool is_whole; // else one of the two has left

    // __syncthreads() for one of the two blocks. An id in a register would reserve all 16 barriers.
    static __device__ __forceinline__ void sync()
    {
        if (threadIdx.z == 0)
            asm volatile("barrier.sync 2, %0;" ::"r"(blockDim.x * blockDim.y) : "memory");
        else
            asm volatile("barrier.sync 3, %0;" ::"r"(blockDim.x * blockDim.y) : "memory");
    }

    __device__ __forceinline__ void take_turn() const
    {
        if (is_whole && threadIdx.z == 0)
            asm volatile("barrier.sync 0, %0;" ::"r"(2 * blockDim.x * blockDim.y) : "memory");
        else if (is_whole)
            asm volatile("barrier.sync 1, %0;" ::"r"(2 * blockDim.x * blockDim.y) : "memory");
    }

    __device__ __forceinline__ void end_turn() const
    {
        if (is_whole && threadIdx.z == 0)
            asm volatile("barrier.arrive 1, %0;" ::"r"(2 * blockDim.x * blockDim.y) : "memory");
        else if (is_whole)
            asm volatile("barrier.arrive 0, %0;" ::"r"(2 * blockDim.x * blockDim.y) : "memory");
    }

    // The first block is given the first turn, and takes the memory back after the last.
    __device__ __forceinline__ void start() const
    {
        if (threadIdx.z == 1)
            end_turn();
    }

    __device__ __forceinline__ void finish() const
    {
        if (threadIdx.z == 0)
            take_turn();
    }
};
