/* Private: the modelled way to memory. One pipe takes a line, or a pass through shared memory, each cycle.
 * Behind it are an L1, a limited number of requests in flight, and memory with a latency and a bandwidth. */
#ifndef CCL_VERIFIER_EMULATOR_TIMING_HIERARCHY_H
#define CCL_VERIFIER_EMULATOR_TIMING_HIERARCHY_H
#include "verifier/emulator/timing/tape.h"

struct hierarchy {
    const struct ccl_timing_setup *setup;
    uint64_t pipe_free, bus_free; /* when each can take more */
    uint64_t *arrivals;           /* of the latest "max_requests" requests, as a ring */
    uint64_t n_requests, n_lookups;
    struct cached_line *lines;
    uint32_t n_sets;
    uint64_t n_load_cycles;
};

struct hierarchy ccl_hierarchy_new(const struct ccl_timing_setup *setup);
void ccl_hierarchy_clear(struct hierarchy *hierarchy);

/* Issue an access at "now", with the pipe free, and return when its data is there. "requests" are the tape's,
 * and "shift" is added to their lines. */
uint64_t ccl_hierarchy_access(struct hierarchy *hierarchy, const struct step *step, const GArray *requests,
                              uint64_t shift, uint64_t now);
#endif
