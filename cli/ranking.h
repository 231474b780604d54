/* A report's kernels by the global traffic that they waste. */
#ifndef CCL_CLI_RANKING_H
#define CCL_CLI_RANKING_H
#include "cli/json.h"

struct ccl_rank {
    const json_t *kernel;
    double n_sectors, n_wasted;
    bool is_assumed;
};

/* The struct ccl_rank of those that waste any, the worst first. */
GArray *ccl_ranking_new(const json_t *report);
/* Such as "4.2 MB"; the caller frees it. */
char *ccl_rank_amount(const struct ccl_rank *rank);
/* What the amounts are. */
const char *ccl_ranking_basis(const json_t *report);
#endif
