#include "verifier/gpu/format.h"

#include "verifier/launch/seed.h"

const char *ccl_gpu_status_name(enum ccl_gpu_status status)
{
    static const char *const names[CCL_GPU_N_STATUSES] = {
        "same",         "timed",   "differs",      "guard-overwritten",
        "driver-error", "timeout", "runner-error", "not-run"};

    return names[status];
}

const char *ccl_gpu_version_name(enum ccl_gpu_version version)
{
    static const char *const names[] = {"old", "new", "neither"};

    return names[version];
}

uint64_t ccl_gpu_checksum_add(uint64_t sum, uint8_t byte)
{
    return ccl_seed_mix(sum ^ byte);
}
