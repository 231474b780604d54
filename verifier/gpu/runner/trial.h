/* The work on one case. Each ccl_trial function loads the driver, so a process may call only one, once. */
#ifndef CCL_VERIFIER_GPU_RUNNER_TRIAL_H
#define CCL_VERIFIER_GPU_RUNNER_TRIAL_H
#include "verifier/gpu/runner/plan.h"

enum { CCL_N_WARM_UPS = 3, CCL_N_SAMPLES = 11 };

/* Sorts the values. */
double ccl_times_median(float *values, size_t n_values);

/* Run both versions, then compare and time them as the plan asks. */
void ccl_trial_run(const struct ccl_plan *plan, struct ccl_outcome *outcome);

/* Launch one version, once, for a profiler to watch. */
void ccl_trial_launch_once(const struct ccl_plan *plan, enum ccl_gpu_version version,
                           struct ccl_outcome *outcome);
#endif
