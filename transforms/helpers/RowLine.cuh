// BYTES of one thread's row in shared memory. Longer lines are padded, so that a warp's lie in different banks.
template <typename T, int BYTES>
struct RowLine {
    static_assert(sizeof(T) == 4 || sizeof(T) == 8, "rows are copied in units of 4, 8 or 16 bytes");
    static constexpr int WIDTH = BYTES / sizeof(T), GROUP = 16 / sizeof(T);
    struct alignas(16) Group {
        T at[GROUP];
    } groups[BYTES / 16 + (BYTES >= 64)];

    // A row may have another type than T, of the same size.
    template <typename U>
    __device__ void get(U (&values)[WIDTH]) const
    {
        static_assert(sizeof(U) == sizeof(T), "rows move in step");
#pragma unroll
        for (int i = 0; i < WIDTH; i += GROUP) {
            const Group group = groups[i / GROUP];
            for (int j = 0; j < GROUP; j++)
                values[i + j] = as<U>(group.at[j]);
        }
    }

    template <typename U>
    __device__ void set(const U (&values)[WIDTH])
    {
        static_assert(sizeof(U) == sizeof(T), "rows move in step");
#pragma unroll
        for (int i = 0; i < WIDTH; i += GROUP) {
            Group group;
            for (int j = 0; j < GROUP; j++)
                group.at[j] = as<T>(values[i + j]);
            groups[i / GROUP] = group;
        }
    }

    template <typename To, typename From>
    static __device__ To as(From value)
    {
        union {
            From from;
            To to;
        } bits = {value};
        return bits.to;
    }
};
