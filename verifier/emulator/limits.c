/* The limits that the hardware puts on a launch. */
#include "verifier/emulator/machine.h"

#include <inttypes.h>

enum { MAX_THREADS = 1024, MAX_BLOCK_Z = 64, MAX_GRID_YZ = 65535, KIB = 1024 };

uint32_t ccl_emu_target_max_shared_bytes(unsigned target)
{
    if (target < 80)
        return (target == 70 || target == 72 ? 96 : target == 75 ? 64 : 48) * KIB;
    if (target == 80 || target == 87)
        return 163 * KIB;
    return (target >= 90 && target < 120 ? 227 : 99) * KIB;
}

static char *check_grid(struct ccl_xyz grid)
{
    if (!grid.x || !grid.y || !grid.z)
        return g_strdup_printf("the grid (%u,%u,%u) is empty", grid.x, grid.y, grid.z);
    if (grid.x > INT32_MAX || grid.y > MAX_GRID_YZ || grid.z > MAX_GRID_YZ)
        return g_strdup_printf("the grid (%u,%u,%u) is past the limit of (%d,%d,%d)", grid.x, grid.y, grid.z,
                               INT32_MAX, MAX_GRID_YZ, MAX_GRID_YZ);
    return NULL;
}

static char *check_block(const struct ccl_ptx_entry *entry, struct ccl_xyz block)
{
    double n_threads = (double)block.x * block.y * block.z;
    struct ccl_xyz required = entry->required_block;

    if (n_threads == 0)
        return g_strdup_printf("the block (%u,%u,%u) is empty", block.x, block.y, block.z);
    if (n_threads > MAX_THREADS || block.z > MAX_BLOCK_Z)
        return g_strdup_printf("the block (%u,%u,%u) is past the limit of %d threads, %d along z", block.x,
                               block.y, block.z, MAX_THREADS, MAX_BLOCK_Z);
    if (entry->max_threads && n_threads > (double)entry->max_threads)
        return g_strdup_printf("the block has %.0f threads, but the kernel's launch bounds allow %" PRIu64,
                               n_threads, entry->max_threads);
    if (required.x && memcmp(&required, &block, sizeof block) != 0)
        return g_strdup_printf("the kernel requires the block (%u,%u,%u)", required.x, required.y,
                               required.z);
    return NULL;
}

char *ccl_limits_check(const struct ccl_ptx_module *module, const struct ccl_emu_launch *launch,
                       uint32_t max_shared_bytes)
{
    uint64_t limit = max_shared_bytes ? max_shared_bytes : ccl_emu_target_max_shared_bytes(module->target);
    uint64_t shared_bytes = launch->entry->static_shared_bytes + launch->dynamic_shared_bytes;
    char *problem = check_grid(launch->grid);

    if (!problem)
        problem = check_block(launch->entry, launch->block);
    if (!problem && MAX(shared_bytes, launch->dynamic_shared_bytes) > limit)
        problem =
            g_strdup_printf("a block needs %" PRIu64 " bytes of shared memory, past the limit of %" PRIu64,
                            shared_bytes, limit);
    return problem;
}
