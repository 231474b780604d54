/* The modelled machine's figures. They have the order of magnitude of a data-centre GPU's, and were fitted to
 * no measurement. */
#include "verifier/emulator/timing/model.h"

#include <glib.h>

enum { KIB = 1024, LEAST_L1_BYTES = 16 * KIB };

/* The L1 and shared memory are one store. */
static uint64_t store_bytes_of(unsigned target)
{
    if (target == 80 || target == 87)
        return UINT64_C(192) * KIB;
    return (uint64_t)(target >= 90 && target < 120 ? 256 : target == 75 ? 96 : 128) * KIB;
}

static gboolean has_fast_doubles(unsigned target)
{
    return target == 70 || target == 80 || target == 90 || target == 100;
}

struct ccl_timing_setup ccl_timing_setup_for(unsigned target, uint32_t n_resident_blocks,
                                             uint64_t shared_bytes)
{
    uint64_t n_bytes = store_bytes_of(target);

    return (struct ccl_timing_setup){
        .n_multiprocessors = 108,
        .n_resident_blocks = MAX(n_resident_blocks, 1),
        .n_issue_slots = 4,
        .max_requests = 256,
        .l1_bytes = MAX(n_bytes - MIN(n_resident_blocks * shared_bytes, n_bytes), LEAST_L1_BYTES),
        .l1_cycles = 30,
        .memory_cycles = 600,
        .sector_cycles = 2,
        .double_cycles = has_fast_doubles(target) ? 4 : 64,
        .max_steps = 1 << 19,
    };
}

const char *ccl_scheduler_name(enum ccl_scheduler scheduler)
{
    return scheduler == CCL_EARLIEST_LOAD_FIRST ? "earliest-load-first" : "greedy-then-oldest";
}
