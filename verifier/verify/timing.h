/* A launch large enough to time on a GPU. */
#ifndef CCL_VERIFIER_VERIFY_TIMING_H
#define CCL_VERIFIER_VERIFY_TIMING_H
#include "verifier/verify/check.h"

/* Grow the sizes until the data is far larger than a GPU's cache, or keep those that the program fixes. The
 * extents come from emulating sampled blocks. NULL if there is no such launch. */
struct ccl_trial *ccl_timing_trial_new(struct ccl_check *check);

/* From the first byte touched to the last, summed over the buffers. */
int64_t ccl_trial_count_bytes(const struct ccl_trial *trial);

/* The trial that a large launch is made after: the first that passed with a grid to grow, or else the first
 * of all. */
const struct ccl_trial *ccl_timing_pattern(const struct ccl_check *check);
#endif
