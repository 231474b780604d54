/* The barrier operations that each warp of one block performs, in order. */
#ifndef CCL_BARRIERS_UNROLL_H
#define CCL_BARRIERS_UNROLL_H
#include "analyzer/barriers/lanes.h"
#include "analyzer/barriers/misuse.h"
#include "analyzer/barriers/survey.h"

enum { CCL_MAX_BARRIER_STEPS = 160, CCL_MAX_BARRIER_WORK = 2000000 };

struct ccl_barrier_use {
    const struct ccl_barrier *barrier;
    unsigned position; /* in the behaviour's list */
    uint32_t lanes;
    int64_t id, count; /* 0 for the whole block */
    bool waits, is_aligned;
};

/* The n-th operation of each lane that has not exited. */
struct ccl_barrier_step {
    struct ccl_barrier_use use;
    struct ccl_barrier_use rival; /* one that the hardware cannot pair with "use"; else it has no lanes */
};

/* What follows a warp's steps. */
enum ccl_warp_end { CCL_WARP_EXITS, CCL_WARP_GOES_ON, CCL_WARP_IS_LOST };

struct ccl_warp_steps {
    uint32_t lanes; /* that it has */
    enum ccl_warp_end end;
    unsigned n_steps;
    struct ccl_barrier_step steps[CCL_MAX_BARRIER_STEPS];
};

struct ccl_block_steps {
    int n_warps;
    bool is_partial; /* other synchronization is out of view, so only the likes of __syncthreads are listed */
    struct ccl_warp_steps warps[CCL_MAX_WARPS];
};

/* Fill "out", whose "is_partial" is set, for a block of that shape. "valuation" has all but the threads'
 * indices and the loops' counters. Return true, and set "misuse", if an id or a count is wrong by itself. */
bool ccl_barriers_unroll(const struct ccl_behaviour *behaviour, const int block[3],
                         struct ccl_valuation *valuation, struct ccl_block_steps *out,
                         struct ccl_misuse *misuse);

/* Whether this id or count is wrong in a block of "n_threads". */
bool ccl_operands_are_wrong(int64_t id, int64_t count, int n_threads, struct ccl_misuse *misuse);
#endif
