/* Weighted sums over the requests of one access. */
#ifndef CCL_COST_TALLY_H
#define CCL_COST_TALLY_H
#include "analyzer/cost/request.h"
#include "analyzer/cost/tape.h"

struct ccl_tally {
    double n_requests, n_lanes, actual, ideal, if_aligned;
    bool has_distinct_addresses, has_whole_warp;
    bool is_estimate;           /* some weights come from samples, or from an assumed number of iterations */
    ccl_value varying;          /* an unknown in the address on which active lanes disagree; DATA if any is */
    struct ccl_request example; /* the request that accounts for most waste */
    int64_t example_point[CCL_MAX_VARIABLES];
    double example_score;
    struct ccl_range extent[CCL_MAX_VARIABLES]; /* no request lies outside */
};

/* Add the request at "point", and its copies: weights[s] of them with every address moved by s bytes. */
void ccl_tally_add(struct ccl_tally *tally, const struct ccl_scenario *scenario, struct ccl_tape *tape,
                   const int64_t *point, const double weights[CCL_SECTOR_BYTES]);

/* Sum over all requests, in time that does not grow with the launch. The space of blocks, warps and
 * iterations is cut into boxes within which the guards are settled or periodic; a box is then a few classes
 * of requests. */
void ccl_tally_launch(struct ccl_tally *tally, const struct ccl_scenario *scenario, struct ccl_tape *tape);
#endif
