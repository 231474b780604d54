// BYTES of one thread's row in shared memory. Longer lines are padded, so that a warp's lie in different banks.
template <typename T, int BYTES>
struct RowLine {
    static_assert(sizeof(T) == 4 || sizeof(T) == 8, "rows are copied in units of 4, 8 or 16 bytes");
    static constexpr int WIDTH = BYTES / sizeof(T), GROUP = 16 / sizeof(T);
    struct alignas(16) Group {
        T at[GROUP];
    } groups[BYTES / 16 + (BYTES >= 64)];

    __device__ void get(T (&values)[WIDTH]) const
    {
#pragma unroll
        for (int i = 0; i < WIDTH; i += GROUP) {
            const Group group = groups[i / GROUP];
            for (int j = 0; j < GROUP; j++)
                values[i + j] = group.at[j];
        }
    }

    __device__ void set(const T (&values)[WIDTH])
    {
#pragma unroll
        for (int i = 0; i < WIDTH; i += GROUP) {
            Group group;
            for (int j = 0; j < GROUP; j++)
                group.at[j] = values[i + j];
            groups[i / GROUP] = group;
        }
    }
};
