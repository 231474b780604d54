/* One case of a bundle, as read from its folder. */
#ifndef CCL_VERIFIER_GPU_RUNNER_PLAN_H
#define CCL_VERIFIER_GPU_RUNNER_PLAN_H
#include "verifier/gpu/runner/outcome.h"
#include "verifier/launch/manifest.h"

/* A __device__ variable, which a kernel may write. */
struct ccl_plan_variable {
    char *name;
    char *symbols[CCL_GPU_N_VERSIONS]; /* as in each version's PTX, or CCL_GPU_NO_VARIABLE */
};

struct ccl_plan {
    char *name; /* NULL if it could not be read */
    bool compare, time;
    struct ccl_plan_variable *variables;
    size_t n_variables;
    struct ccl_manifest *manifests[CCL_GPU_N_VERSIONS];
    char *ptx_paths[CCL_GPU_N_VERSIONS];
};

/* On failure, record it in "outcome" and return false. Either way, clear "plan" afterwards. */
bool ccl_plan_read(struct ccl_plan *plan, const char *bundle, const char *id, struct ccl_outcome *outcome);
void ccl_plan_clear(struct ccl_plan *plan);
#endif
