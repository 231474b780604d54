/* Resident blocks and their limiter agree with the toolkit's own calculator, on every target. */
#include <cuda_occupancy.h>
#include "analyzer/cost/occupancy.h"
#include "tests/support/testing.h"

enum { KIB = 1024, N_DRAWS = 40000 };

/* The calculator takes these two figures from the device; they are those of libcu++'s arch_traits. */
static const struct device {
    const char *name;
    int arch, max_threads, shared_kib;
} devices[] = {
    {"sm_70", 70, 2048, 96},    {"sm_75", 75, 1024, 64},    {"sm_80", 80, 2048, 164},
    {"sm_86", 86, 1536, 100},   {"sm_87", 87, 1536, 164},   {"sm_88", 88, 1536, 100},
    {"sm_89", 89, 1536, 100},   {"sm_90", 90, 2048, 228},   {"sm_100", 100, 2048, 228},
    {"sm_103", 103, 2048, 228}, {"sm_110", 110, 1536, 228}, {"sm_120", 120, 1536, 100},
    {"sm_121", 121, 1536, 100},
};

static cudaOccResult ask_toolkit(const struct device *device, struct ccl_block_needs needs, int n_barriers)
{
    size_t shared_bytes = (size_t)device->shared_kib * KIB, reserved_bytes = device->arch >= 80 ? KIB : 0;
    cudaOccDeviceProp properties = {
        .computeMajor = device->arch / 10,
        .computeMinor = device->arch % 10,
        .maxThreadsPerBlock = 1024,
        .maxThreadsPerMultiprocessor = device->max_threads,
        .regsPerBlock = 64 * KIB,
        .regsPerMultiprocessor = 64 * KIB,
        .warpSize = 32,
        .sharedMemPerBlock = (size_t)48 * KIB,
        .sharedMemPerMultiprocessor = shared_bytes,
        .numSms = 1,
        .sharedMemPerBlockOptin = shared_bytes - reserved_bytes,
        .reservedSharedMemPerBlock = reserved_bytes,
    };
    cudaOccFuncAttributes attributes = {.maxThreadsPerBlock = 1024,
                                        .numRegs = needs.n_registers,
                                        .shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN,
                                        .maxDynamicSharedSizeBytes = needs.shared_bytes,
                                        .numBlockBarriers = n_barriers};
    cudaOccDeviceState state = {.carveoutConfig = SHAREDMEM_CARVEOUT_DEFAULT};
    cudaOccResult result = {0};

    assert_int_equal(cudaOccMaxActiveBlocksPerMultiprocessor(&result, &properties, &attributes, &state,
                                                             needs.n_threads, needs.shared_bytes),
                     CUDA_OCC_SUCCESS);
    return result;
}

/* Small numbers are as likely as large ones. */
static int draw(GRand *random, int most)
{
    return g_rand_int_range(random, 0, (most >> g_rand_int_range(random, 0, 6)) + 1);
}

static void check_budget(const struct device *device, struct ccl_block_needs needs, struct ccl_occupancy ours)
{
    needs.n_registers = ours.max_registers;
    assert_true(ask_toolkit(device, needs, 0).blockLimitRegs >= ours.n_blocks);
    if (++needs.n_registers <= 255)
        assert_true(ask_toolkit(device, needs, 0).blockLimitRegs < ours.n_blocks);
}

static void check_device(void **state)
{
    static const unsigned factors[] = {OCC_LIMIT_WARPS, OCC_LIMIT_BLOCKS, OCC_LIMIT_REGISTERS,
                                       OCC_LIMIT_BARRIERS, OCC_LIMIT_SHARED_MEMORY};
    const struct device *device = *state;
    g_autoptr(GRand) random = g_rand_new_with_seed(device->arch);
    unsigned seen = 0;

    if (device->arch > 10 * __CUDA_OCC_MAJOR__ + __CUDA_OCC_MINOR__)
        skip();
    for (int i = 0; i < N_DRAWS; i++) {
        struct ccl_block_needs needs = {1 + draw(random, 1100), draw(random, 255), draw(random, 240 * KIB)};
        int n_barriers = draw(random, 16);
        struct ccl_occupancy ours = ccl_occupancy_measure(device->arch, needs, n_barriers);
        cudaOccResult theirs = ask_toolkit(device, needs, n_barriers);

        if (ours.n_blocks != theirs.activeBlocksPerMultiprocessor ||
            !(theirs.limitingFactors & factors[ours.limiter]))
            fail_msg("%d threads, %d registers, %d bytes, %d barriers: %d blocks by %s, not %d by %#x",
                     needs.n_threads, needs.n_registers, needs.shared_bytes, n_barriers, ours.n_blocks,
                     ccl_limiter_name(ours.limiter), theirs.activeBlocksPerMultiprocessor,
                     theirs.limitingFactors);
        assert_int_equal(ours.n_warps, ours.n_blocks * ((needs.n_threads + 31) / 32));
        if (ours.n_blocks)
            check_budget(device, needs, ours);
        seen |= 1U << ours.limiter;
    }
    assert_int_equal(__builtin_popcount(seen), CCL_N_LIMITS - (device->arch < 90));
}

int main(void)
{
    GArray *tests = tests_new();

    add_table(tests, devices, check_device);
    return run_in_scratch_folders(tests);
}
