#include "analyzer/cost/occupancy.h"
#include "analyzer/symbolic/instance.h"

enum { N_PARTITIONS = 4, REGISTERS_PER_PARTITION = 16384, REGISTER_UNIT = 256 };

/* Each row holds from its target up to the next row's. */
static const struct target {
    int arch, max_warps, max_blocks, shared_kib, reserved_bytes, shared_unit_bytes;
} targets[] = {
    {0, 64, 32, 96, 0, 256},       {75, 32, 16, 64, 0, 256},     {80, 64, 32, 164, 1024, 128},
    {86, 48, 16, 100, 1024, 128},  {89, 48, 24, 100, 1024, 128}, {90, 64, 32, 228, 1024, 128},
    {110, 48, 24, 100, 1024, 128},
};

static int rounded_up(int number, int unit)
{
    return (number + unit - 1) / unit * unit;
}

int ccl_occupancy_warps(int arch, struct ccl_block_needs needs)
{
    const struct target *target = targets;

    while (target + 1 < targets + G_N_ELEMENTS(targets) && target[1].arch <= arch)
        target++;
    int n_warps = rounded_up(needs.n_threads, CCL_WARP_SIZE) / CCL_WARP_SIZE;
    int warp_registers = rounded_up(CCL_WARP_SIZE * MAX(needs.n_registers, 1), REGISTER_UNIT);
    int shared_bytes = rounded_up(needs.shared_bytes + target->reserved_bytes, target->shared_unit_bytes);
    int n_blocks = MIN(target->max_blocks, target->max_warps / n_warps);

    n_blocks = MIN(n_blocks, N_PARTITIONS * (REGISTERS_PER_PARTITION / warp_registers) / n_warps);
    return MIN(n_blocks, target->shared_kib * 1024 / MAX(shared_bytes, 1)) * n_warps;
}
