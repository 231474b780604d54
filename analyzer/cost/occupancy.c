#include "analyzer/cost/occupancy.h"
#include "analyzer/symbolic/instance.h"

enum {
    N_PARTITIONS = 4,
    REGISTERS_PER_PARTITION = 16384,
    REGISTER_UNIT = 256,
    MAX_THREAD_REGISTERS = 255,
    MAX_BLOCK_THREADS = 1024,
};

/* Each row holds from its target up to the next row's. With no "n_barriers", they are no limit. */
static const struct target {
    int arch, max_warps, max_blocks, shared_kib, reserved_bytes, shared_unit_bytes, n_barriers;
} targets[] = {
    {0, 64, 32, 96, 0, 256, 0},        {75, 32, 16, 64, 0, 256, 0},       {80, 64, 32, 164, 1024, 128, 0},
    {86, 48, 16, 100, 1024, 128, 0},   {87, 48, 16, 164, 1024, 128, 0},   {88, 48, 16, 100, 1024, 128, 0},
    {89, 48, 24, 100, 1024, 128, 0},   {90, 64, 32, 228, 1024, 128, 64},  {101, 48, 24, 228, 1024, 128, 24},
    {103, 64, 32, 228, 1024, 128, 64}, {110, 48, 24, 228, 1024, 128, 24}, {120, 48, 24, 100, 1024, 128, 24},
};

static const struct target *target_of(int arch)
{
    const struct target *target = targets;

    while (target + 1 < targets + G_N_ELEMENTS(targets) && target[1].arch <= arch)
        target++;
    return target;
}

static int64_t units_for(int64_t number, int unit)
{
    return (number + unit - 1) / unit;
}

static int blocks_by_registers(int n_registers, int n_warps)
{
    int warp_registers = (int)units_for((int64_t)CCL_WARP_SIZE * n_registers, REGISTER_UNIT) * REGISTER_UNIT;

    return n_registers ? N_PARTITIONS * (REGISTERS_PER_PARTITION / warp_registers) / n_warps : INT_MAX;
}

static int blocks_by_shared(const struct target *target, int64_t shared_bytes)
{
    int64_t n_units = units_for(shared_bytes + target->reserved_bytes, target->shared_unit_bytes);

    return n_units > 0 ? (int)(target->shared_kib * 1024 / target->shared_unit_bytes / n_units) : INT_MAX;
}

static int registers_for(int n_warps)
{
    int warp_registers = REGISTERS_PER_PARTITION / (int)units_for(MAX(n_warps, 1), N_PARTITIONS);

    return MIN(warp_registers / REGISTER_UNIT * REGISTER_UNIT / CCL_WARP_SIZE, MAX_THREAD_REGISTERS);
}

struct ccl_occupancy ccl_occupancy_measure(int arch, struct ccl_block_needs needs, int n_barriers)
{
    const struct target *target = target_of(arch);
    int n_warps = (int)units_for(MAX(needs.n_threads, 1), CCL_WARP_SIZE);
    const int n_blocks[CCL_N_LIMITS] = {
        [CCL_LIMIT_WARPS] = needs.n_threads > MAX_BLOCK_THREADS ? 0 : target->max_warps / n_warps,
        [CCL_LIMIT_BLOCKS] = target->max_blocks,
        [CCL_LIMIT_REGISTERS] = blocks_by_registers(needs.n_registers, n_warps),
        [CCL_LIMIT_BARRIERS] = target->n_barriers && n_barriers ? target->n_barriers / n_barriers : INT_MAX,
        [CCL_LIMIT_SHARED] = blocks_by_shared(target, needs.shared_bytes),
    };
    enum ccl_limiter limiter = CCL_LIMIT_WARPS;

    for (int limit = 0; limit < CCL_N_LIMITS; limit++)
        limiter = n_blocks[limit] < n_blocks[limiter] ? (enum ccl_limiter)limit : limiter;
    return (struct ccl_occupancy){n_blocks[limiter], n_blocks[limiter] * n_warps, target->max_warps, limiter,
                                  registers_for(n_blocks[limiter] * n_warps)};
}

int ccl_occupancy_warps(int arch, struct ccl_block_needs needs)
{
    return ccl_occupancy_measure(arch, needs, 0).n_warps;
}

const char *ccl_limiter_name(enum ccl_limiter limiter)
{
    static const char *const names[] = {"warps", "blocks", "registers", "barriers", "shared-memory"};

    return names[limiter];
}
