/* A model of the time that one multiprocessor takes for its share of a launch (docs/timing.md). The emulator
 * records what some blocks do, and the model replays that. Its figures are not measurements. */
#ifndef CCL_VERIFIER_EMULATOR_TIMING_MODEL_H
#define CCL_VERIFIER_EMULATOR_TIMING_MODEL_H
#include <stdint.h>

enum ccl_scheduler { CCL_GREEDY_THEN_OLDEST, CCL_EARLIEST_LOAD_FIRST, CCL_N_SCHEDULERS };

/* Each is at least 1, except that there may be no L1. */
struct ccl_timing_setup {
    uint32_t n_multiprocessors; /* that share the grid */
    uint32_t n_resident_blocks; /* that fit in one */
    uint32_t n_issue_slots;     /* each has warps of its own, and issues once a cycle */
    uint32_t max_requests;      /* for lines, in flight below the L1 */
    uint32_t l1_bytes;
    uint32_t l1_cycles, memory_cycles; /* latencies */
    uint32_t sector_cycles;            /* between two sectors to or from memory */
    uint32_t double_cycles;            /* for which a double-precision instruction holds its slot */
    uint32_t max_steps;                /* warp instructions to replay; the rest is extrapolated */
};

/* Round figures for sm_"target". "shared_bytes" are each block's, and come out of the L1. */
struct ccl_timing_setup ccl_timing_setup_for(unsigned target, uint32_t n_resident_blocks,
                                             uint64_t shared_bytes);

struct ccl_timing_outcome {
    uint64_t n_cycles;
    uint64_t n_load_cycles; /* summed over the loads that miss the L1, from issue to arrival */
};

/* Totals over the launches that were modelled. */
struct ccl_timing {
    uint64_t n_launches;
    uint64_t n_extrapolated; /* launches of which only a part was replayed */
    uint64_t n_warps;        /* that were resident */
    struct ccl_timing_outcome under[CCL_N_SCHEDULERS];
};

/* Stable names, such as "earliest-load-first". */
const char *ccl_scheduler_name(enum ccl_scheduler scheduler);

static inline double ccl_timing_loads_in_flight(struct ccl_timing_outcome replay)
{
    return replay.n_cycles ? (double)replay.n_load_cycles / (double)replay.n_cycles : 0;
}
#endif
