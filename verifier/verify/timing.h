/* A launch large enough to time on a GPU. */
#ifndef CCL_VERIFIER_VERIFY_TIMING_H
#define CCL_VERIFIER_VERIFY_TIMING_H
#include "verifier/verify/check.h"

/* Grow the sizes until the data is far larger than a GPU's cache, or keep those that the program fixes. The
 * extents come from emulating sampled blocks. NULL if there is no such launch. */
struct ccl_trial *ccl_timing_trial_new(struct ccl_check *check);
#endif
