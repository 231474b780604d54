// Two blocks that run as one, stacked along z, and take turns on its shared memory.
// While one has its turn the other waits, and they go on together.
struct BlockPair {
    bool is_whole; // else one of the two has left

    // __syncthreads() for one of the two blocks. An id in a register would reserve all 16 barriers.
    static __device__ __forceinline__ void sync()
    {
        if (threadIdx.z == 0)
            asm volatile("barrier.sync 1, %0;" ::"r"(blockDim.x * blockDim.y) : "memory");
        else
            asm volatile("barrier.sync 2, %0;" ::"r"(blockDim.x * blockDim.y) : "memory");
    }

    __device__ __forceinline__ void meet() const
    {
        if (is_whole)
            asm volatile("barrier.sync 0, %0;" ::"r"(2 * blockDim.x * blockDim.y) : "memory");
    }

    __device__ __forceinline__ void take_turn() const
    {
        if (threadIdx.z == 1)
            meet();
    }

    __device__ __forceinline__ void end_turn() const
    {
        if (threadIdx.z == 0)
            meet();
        meet();
    }
};
