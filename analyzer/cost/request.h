/* What the hardware does for one request: one access by one warp. */
#ifndef CCL_COST_REQUEST_H
#define CCL_COST_REQUEST_H
#include "analyzer/symbolic/instance.h"

/* The same on every target from compute capability 7.0 on. */
enum { CCL_SECTOR_BYTES = 32, CCL_N_BANKS = 32, CCL_BANK_BYTES = 4 };

struct ccl_request {
    uint32_t lanes; /* the active ones */
    int64_t addresses[CCL_WARP_SIZE];
};

/* In sectors for global memory, wavefronts for shared memory, and addresses for constant memory. */
struct ccl_request_cost {
    int actual, ideal;
    int if_aligned; /* were each run of contiguous lanes to start on a sector */
};

struct ccl_request_cost ccl_request_measure(const struct ccl_request *request, enum ccl_space space,
                                            enum ccl_access_op op, int n_bytes);

/* Moving all addresses by a multiple of this leaves the cost as it is. */
int ccl_space_period_bytes(enum ccl_space space);

/* The commonest distance from one active lane to the next, among those of at least "min_bytes" either way. */
struct ccl_lane_step {
    int64_t distance_bytes;
    int from, to; /* the first two lanes that show it */
    int n_pairs;  /* how many do; 0 if none */
};
struct ccl_lane_step ccl_request_step(const struct ccl_request *request, int64_t min_bytes);
#endif
