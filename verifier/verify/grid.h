/* How many blocks a kernel's own guards call for. */
#ifndef CCL_VERIFIER_VERIFY_GRID_H
#define CCL_VERIFIER_VERIFY_GRID_H
#include "verifier/verify/pairing.h"

struct ccl_grid_reach {
    int64_t n_blocks; /* from here on no block writes a result; 0 if the guards set no limit */
    bool is_strided;  /* by a loop that steps over the whole grid */
    bool is_looped;   /* by a loop of any long step, so that one block may stand for many */
};

/* Along one axis, under the numbers that the site's unknowns have now. */
struct ccl_grid_reach ccl_site_reach(const struct ccl_site *site, int axis);
#endif
