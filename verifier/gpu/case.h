/* A case as the runner reads it (runner/plan.h is the other side). */
#ifndef CCL_VERIFIER_GPU_CASE_H
#define CCL_VERIFIER_GPU_CASE_H
#include "verifier/gpu/bundle.h"

/* Return the text of the case's "case" file, or NULL with CCL_GPU_ERROR_BAD_CASE. The driver takes arguments
 * on trust, so this is where they are held against the PTX. */
char *ccl_gpu_case_describe(const struct ccl_gpu_case *gpu_case, GError **error);
#endif
