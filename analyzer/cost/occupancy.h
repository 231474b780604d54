/* How many warps of a kernel one multiprocessor holds at a time. */
#ifndef CCL_COST_OCCUPANCY_H
#define CCL_COST_OCCUPANCY_H

struct ccl_block_needs {
    int n_threads, n_registers; /* registers for each thread */
    int shared_bytes;
};

/* 0 if not even one block fits. "arch" is the NN of sm_NN. */
int ccl_occupancy_warps(int arch, struct ccl_block_needs needs);
#endif
