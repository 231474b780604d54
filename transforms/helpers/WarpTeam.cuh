// Runs a kernel that was written for blocks of SIZE_X x SIZE_Y x SIZE_Z threads. Each LANES of those threads become a block of
// ROLES warps: the lane says which thread's work is being done, and the warp says which part of it.
template <int ROLES, int LANES, int SIZE_X, int SIZE_Y = 1, int SIZE_Z = 1>
struct WarpTeam {
    static constexpr int THREADS = 32 * ROLES;
    static constexpr unsigned POINTS = SIZE_X * SIZE_Y * SIZE_Z, TEAMS = (POINTS + LANES - 1) / LANES; // of one original block

    // The launch that stands for one of "blocks" blocks of that size.
    template <int AS_X, int AS_Y = 1, int AS_Z = 1>
    static dim3 grid(dim3 blocks)
    {
        static_assert(AS_X == SIZE_X && AS_Y == SIZE_Y && AS_Z == SIZE_Z, "change the team's block too");
        // A grid that grows past the limit has to fail to launch, and not wrap round.
        return dim3(blocks.x > ~0u / TEAMS ? ~0u : blocks.x * TEAMS, blocks.y, blocks.z);
    }
    static dim3 block() { return dim3(32, ROLES); }

    static __device__ int role() { return threadIdx.y; }
    static __device__ int lane() { return threadIdx.x; }
    static __device__ unsigned rank() { return blockIdx.x % TEAMS * LANES + threadIdx.x; }
    static __device__ bool is_spare() { return (LANES < 32 && lane() >= LANES) || (POINTS % LANES != 0 && rank() >= POINTS); }
    static __device__ uint3 block_index() { return make_uint3(blockIdx.x / TEAMS, blockIdx.y, blockIdx.z); }
    static __device__ dim3 block_size() { return dim3(SIZE_X, SIZE_Y, SIZE_Z); }
    static __device__ dim3 grid_size() { return dim3(gridDim.x / TEAMS, gridDim.y, gridDim.z); }
    static __device__ uint3 thread_index()
    {
        return make_uint3(POINTS == SIZE_X ? rank() : rank() % SIZE_X, rank() / SIZE_X % SIZE_Y, rank() / (SIZE_X * SIZE_Y) % SIZE_Z);
    }

    // A named barrier of WARPS warps. Those with values to give arrive and go on; those that need them wait.
    template <int ID, int WARPS>
    static __device__ __forceinline__ void arrive() { asm volatile("barrier.arrive %0, %1;" ::"n"(ID), "n"(32 * WARPS) : "memory"); }
    template <int ID, int WARPS>
    static __device__ __forceinline__ void wait() { asm volatile("barrier.sync %0, %1;" ::"n"(ID), "n"(32 * WARPS) : "memory"); }
    static __device__ __forceinline__ void sync() { wait<0, ROLES>(); }

    // Makes the barriers order the accesses through a __restrict__ pointer too.
    static __device__ __forceinline__ void share(const void *pointer) { asm volatile("" ::"l"(pointer)); }

    // Keeps the compiler from holding shared values in registers past this point; and past the step of a shared loop.
    static __device__ __forceinline__ void forget() { asm volatile("" ::: "memory"); }
    static __device__ __forceinline__ int stride() { return forget(), ROLES; }

    // One variable for each lane, which all the warps see. An odd pitch keeps the lanes on different banks.
    template <typename Type>
    struct PerLane {
        alignas(Type) char bytes[LANES][(sizeof(Type) / alignof(Type) | 1) * alignof(Type)];

        __device__ Type &mine() { return *reinterpret_cast<Type *>(bytes[threadIdx.x]); }
        __device__ void set(const Type &from) { copy(mine(), from); }
    };

    template <typename Type>
    static __device__ void copy(Type &to, const Type &from) { to = from; }
    template <typename Type, int COUNT>
    static __device__ void copy(Type (&to)[COUNT], const Type (&from)[COUNT])
    {
#pragma unroll
        for (int i = 0; i < COUNT; i++)
            copy(to[i], from[i]);
    }
};
