/* How many warps of a kernel one multiprocessor holds at a time. */
#ifndef CCL_COST_OCCUPANCY_H
#define CCL_COST_OCCUPANCY_H

struct ccl_block_needs {
    int n_threads, n_registers; /* registers for each thread; 0 if they are not known */
    int shared_bytes;
};

/* Of limits that are met together, the first is named: raising a later one alone would gain nothing. */
enum ccl_limiter {
    CCL_LIMIT_WARPS,
    CCL_LIMIT_BLOCKS,
    CCL_LIMIT_REGISTERS,
    CCL_LIMIT_BARRIERS,
    CCL_LIMIT_SHARED,
    CCL_N_LIMITS
};

struct ccl_occupancy {
    int n_blocks, n_warps; /* 0 if not even one block fits */
    int max_warps;
    enum ccl_limiter limiter;
    int max_registers; /* the most for each thread that leave those blocks resident */
};

/* "arch" is the NN of sm_NN. "n_barriers" is the highest barrier id in use plus one, or 0. */
struct ccl_occupancy ccl_occupancy_measure(int arch, struct ccl_block_needs needs, int n_barriers);
/* The warps alone, if barriers are no limit. */
int ccl_occupancy_warps(int arch, struct ccl_block_needs needs);

/* "warps", "blocks", "registers", "barriers" or "shared-memory". */
const char *ccl_limiter_name(enum ccl_limiter limiter);
#endif
