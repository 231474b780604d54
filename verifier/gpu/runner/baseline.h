/* What a kernel's time is held against: a plain copy, and cuBLAS. */
#ifndef CCL_VERIFIER_GPU_RUNNER_BASELINE_H
#define CCL_VERIFIER_GPU_RUNNER_BASELINE_H
#include "verifier/gpu/runner/outcome.h"

/* Time "copy" (of bytes), "sgemv", "sgeam" or "dgeam" (both as a transpose) on a row-major matrix. Return the
 * median in milliseconds, unless "outcome" records a failure. This loads the driver. */
double ccl_baseline_time(const char *kind, int rows, int cols, struct ccl_outcome *outcome);
#endif
