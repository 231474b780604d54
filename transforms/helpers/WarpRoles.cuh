// Splits a block into WORKERS compute threads and, after them, LOADERS threads that fill BUFFERS buffers in turn.
// The loaders work as SETS teams, which take turns too. Every buffer has two named barriers, full and empty.
// A block that HAS_SPARES is padded with threads that have to return at once, so that no barrier waits for them.
template <int WORKERS, int LOADERS, int BUFFERS, int SETS, bool HAS_SPARES = false>
struct WarpRoles {
    static constexpr int N_COMPUTE = WORKERS, N_BUFFERS = BUFFERS, N_SETS = SETS, TEAM = LOADERS / SETS;
    static constexpr int COMPUTE = HAS_SPARES ? (WORKERS + 31) / 32 * 32 : WORKERS; // as barriers count them
    static_assert(COMPUTE % 32 == 0 && LOADERS % (32 * SETS) == 0 && COMPUTE + LOADERS <= 1024, "roles take whole warps");
    static_assert(BUFFERS <= 4 && BUFFERS % SETS == 0, "each buffer needs two barrier ids and one team");
    enum { FULL = 1, EMPTY = FULL + BUFFERS, EVERYONE = EMPTY + BUFFERS, ONE_ROLE };
    int tile = -1; // the one that this thread is at

    static __device__ int rank() { return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z); }
    static __device__ bool is_spare() { return rank() >= WORKERS && (rank() < COMPUTE || rank() >= COMPUTE + LOADERS); }
    static __device__ bool is_loader() { return rank() >= COMPUTE; }
    static __device__ int team() { return (unsigned)(rank() - COMPUTE) / TEAM; }
    static __device__ int team_rank() { return (unsigned)(rank() - COMPUTE) % TEAM; }
    __device__ int buffer() const { return (unsigned)tile % BUFFERS; }

    template <int ID, int THREADS, bool WAITS>
    static __device__ __forceinline__ void barrier()
    {
        if (WAITS)
            asm volatile("barrier.sync %0, %1;" ::"n"(ID), "n"(THREADS) : "memory");
        else
            asm volatile("barrier.arrive %0, %1;" ::"n"(ID), "n"(THREADS) : "memory");
    }

    // An id in a register would reserve all 16 barriers, so each is a literal.
    template <int FIRST, int IDS, int THREADS, bool WAITS>
    static __device__ __forceinline__ void barrier_at(int index)
    {
        if (IDS == 1 || index == 0)
            barrier<FIRST, THREADS, WAITS>();
        else if (IDS == 2 || index == 1)
            barrier<FIRST + 1, THREADS, WAITS>();
        else if (IDS == 3 || index == 2)
            barrier<FIRST + 2, THREADS, WAITS>();
        else
            barrier<FIRST + 3, THREADS, WAITS>();
    }

    static __device__ void sync_everyone() { barrier<EVERYONE, COMPUTE + LOADERS, true>(); }
    static __device__ void sync_compute() { barrier<ONE_ROLE, COMPUTE, true>(); }
    static __device__ void sync_team() { barrier_at<ONE_ROLE, SETS, TEAM, true>(team()); }

    // Compute threads: wait until the next tile is in its buffer; and hand the buffer back.
    __device__ void acquire()
    {
        tile++;
        barrier_at<FULL, BUFFERS, COMPUTE + TEAM, true>(buffer());
    }

    __device__ void release()
    {
        barrier_at<EMPTY, BUFFERS, COMPUTE + TEAM, false>(buffer());
    }

    // Loaders: if the next tile is this team's, wait until its buffer is free; and hand it over once it is filled.
    __device__ bool claim()
    {
        const bool is_ours = ++tile % SETS == team();
        if (is_ours && tile >= BUFFERS)
            barrier_at<EMPTY, BUFFERS, COMPUTE + TEAM, true>(buffer());
        return is_ours;
    }

    __device__ void publish()
    {
#if __CUDA_ARCH__ >= 800
        asm volatile("cp.async.wait_all;" ::: "memory");
#endif
        barrier_at<FULL, BUFFERS, COMPUTE + TEAM, false>(buffer());
    }

    // Loaders: take the last buffers back, so that every barrier has completed.
    __device__ void retire()
    {
        for (int i = 0; i < BUFFERS; i++)
            claim();
    }
};
