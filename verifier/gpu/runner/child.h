/* Work in a child process: a kernel's fault ruins its CUDA context, and only a kill stops an endless one. */
#ifndef CCL_VERIFIER_GPU_RUNNER_CHILD_H
#define CCL_VERIFIER_GPU_RUNNER_CHILD_H
#include "verifier/gpu/runner/plan.h"

typedef void ccl_child_work(const struct ccl_plan *plan, struct ccl_outcome *outcome);

/* Let "work" update "outcome". A crash, an early exit or the timeout is recorded there as a failure. */
void ccl_child_run(ccl_child_work *work, const struct ccl_plan *plan, double timeout_s,
                   struct ccl_outcome *outcome);

/* Seconds on a monotonic clock. */
double ccl_clock_read_s(void);
#endif
