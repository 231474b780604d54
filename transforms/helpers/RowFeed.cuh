// Loader warps move ARRAYS rows for each compute thread through shared memory, a line of BYTES at a time.
// Bit i of LOADED and of STORED says which way array i goes. Every compute thread has to end with finish().
template <typename Roles, typename T, int BYTES, int ARRAYS, unsigned LOADED, unsigned STORED, typename Length = int>
class RowFeed {
    using Line = RowLine<T, BYTES>;
    static constexpr int ROWS = Roles::N_COMPUTE, BUFFERS = Roles::N_BUFFERS;

public:
    static constexpr int WIDTH = Line::WIDTH;
    struct Storage {
        Line lines[BUFFERS][ARRAYS][ROWS];
        T *rows[ARRAYS][ROWS];
        unsigned long long landed[Roles::N_SETS]; // mbarriers, for bulk copies
        Length lengths[ROWS];
        int tiles;
    };

    __device__ explicit RowFeed(Storage &storage) : shared(storage) {}

    // The compute threads' part.
    __device__ void begin(const T *const (&rows)[ARRAYS], Length length)
    {
        for (int array = 0; array < ARRAYS; array++)
            shared.rows[array][Roles::rank()] = const_cast<T *>(rows[array]);
        shared.lengths[Roles::rank()] = length;
        Roles::sync_everyone();
        has_begun = true;
    }

    __device__ void acquire() { roles.acquire(); }
    __device__ Line &line(int array) { return shared.lines[roles.buffer()][array][Roles::rank()]; }
    __device__ void release() { roles.release(); }

    // Passes on the tiles that only longer rows have, and waits for the stores.
    __device__ void finish()
    {
        if (has_finished)
            return;
        if (!has_begun)
            begin({}, 0);
        if (roles.tile < 0)
            skip(); // the number of tiles comes with the first
        while (roles.tile + 1 < shared.tiles)
            skip();
        if (STORED)
            Roles::sync_everyone();
        has_finished = true;
    }

    // The loaders' part.
    __device__ void serve()
    {
        prepare_bulk_copies();
        Roles::sync_everyone();
        const int tiles = survey_rows();
        if (Roles::rank() == Roles::COMPUTE)
            shared.tiles = tiles;
        while (roles.tile + 1 < tiles + BUFFERS) {
            if (!roles.claim())
                continue;
            if (roles.tile >= BUFFERS)
                move<STORED, false>(roles.tile - BUFFERS);
            if (LOADED & STORED)
                Roles::sync_team();
            if (roles.tile < tiles) {
                move<LOADED, true>(roles.tile);
                roles.publish();
            }
        }
        if (STORED)
            Roles::sync_everyone();
    }

private:
    Storage &shared;
    Roles roles;
    bool has_begun = false, has_finished = false;
    int whole_tiles = 0; // in these, every line is full and aligned to 16 bytes

    __device__ void skip()
    {
        roles.acquire();
        roles.release();
    }

    // Returns the number of tiles, which is at least 1 so that the compute threads learn it.
    __device__ int survey_rows()
    {
        int most = 1, fewest = 0x7fffffff;
        for (int row = Roles::rank() % 32; row < ROWS; row += 32) {
            const Length length = shared.lengths[row];
            const int all = (int)((length - 1) / WIDTH) + 1;
            most = all > most ? all : most;
            for (int array = 0; array < ARRAYS; array++) {
                const int whole = (size_t)shared.rows[array][row] % 16 ? 0 : (int)(length / WIDTH);
                fewest = length > 0 && whole < fewest ? whole : fewest;
            }
        }
        for (int distance = 16; distance > 0; distance /= 2) {
            const int high = __shfl_xor_sync(0xffffffff, most, distance), low = __shfl_xor_sync(0xffffffff, fewest, distance);
            most = high > most ? high : most;
            fewest = low < fewest ? low : fewest;
        }
        whole_tiles = fewest;
        return most;
    }

    // NOLINTBEGIN(indirect-access): neighbouring lanes work along one row
    template <typename Unit, unsigned WHICH, bool IS_LOAD>
    __device__ void move_units(int tile)
    {
        constexpr int UNITS = BYTES / sizeof(Unit);
#pragma unroll
        for (int array = 0; array < ARRAYS; array++) {
#pragma unroll 4
            for (int i = Roles::team_rank(); WHICH >> array & 1 && i < ROWS * UNITS; i += Roles::TEAM) {
                const int row = i / UNITS, unit = i % UNITS;
                const Length column = (Length)tile * WIDTH + unit * (WIDTH / UNITS);
                const bool is_there = column < shared.lengths[row];
                Unit *staged = (Unit *)shared.lines[roles.buffer()][array][row].groups + unit;
                Unit *place = (Unit *)(shared.rows[array][row] + column);
                if (IS_LOAD)
                    copy_async(staged, place, is_there);
                else if (is_there)
                    *place = *staged;
            }
        }
    }

    template <unsigned WHICH, bool IS_LOAD>
    __device__ void move(int tile)
    {
        if (tile >= whole_tiles)
            move_units<T, WHICH, IS_LOAD>(tile);
#if __CUDA_ARCH__ >= 900
        else if (IS_LOAD && WHICH && BYTES >= 64)
            load_in_bulk(tile);
#endif
        else
            move_units<typename Line::Group, WHICH, IS_LOAD>(tile);
    }

    __device__ void prepare_bulk_copies()
    {
#if __CUDA_ARCH__ >= 900
        const unsigned landed = (unsigned)__cvta_generic_to_shared(&shared.landed[Roles::team()]);
        if (LOADED && BYTES >= 64 && Roles::team_rank() == 0)
            asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(landed), "n"(Roles::TEAM) : "memory");
#endif
    }

#if __CUDA_ARCH__ >= 900
    __device__ void load_in_bulk(int tile)
    {
        const unsigned landed = (unsigned)__cvta_generic_to_shared(&shared.landed[Roles::team()]);
        asm volatile("fence.proxy.async;" ::: "memory");
        for (int row = Roles::team_rank(); row < ROWS; row += Roles::TEAM)
            for (int array = 0; array < ARRAYS; array++)
                if (LOADED >> array & 1 && shared.lengths[row] > 0) {
                    const unsigned line = (unsigned)__cvta_generic_to_shared(&shared.lines[roles.buffer()][array][row]);
                    asm volatile("mbarrier.expect_tx.relaxed.cta.shared::cta.b64 [%0], %1;" ::"r"(landed), "n"(BYTES) : "memory");
                    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
                                 ::"r"(line), "l"(shared.rows[array][row] + (Length)tile * WIDTH), "n"(BYTES), "r"(landed) : "memory");
                }
        asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(landed) : "memory");
        for (int is_done = 0; !is_done;)
            asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; selp.b32 %0, 1, 0, p; }"
                         : "=r"(is_done) : "r"(landed), "r"(tile / Roles::N_SETS % 2) : "memory");
    }
#endif
    // NOLINTEND(indirect-access)
};
