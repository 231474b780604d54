/* Running cases on this machine's GPU. The driver is loaded only by the runner, never by the tool. */
#ifndef CCL_VERIFIER_GPU_LOCAL_H
#define CCL_VERIFIER_GPU_LOCAL_H
#include "verifier/gpu/results.h"

/* All zeros is the default. */
struct ccl_gpu_options {
    double timeout_s; /* per case; 0 means 60 */
    double budget_s;  /* for all cases; 0 means no limit */
    const char *nvcc; /* assembles PTX that is too new for the driver; NULL means $NVCC, or else "nvcc" */
};

/* Whether a GPU can be used. If not, the error says why; CCL_GPU_ERROR_NO_GPU is the ordinary reason. */
bool ccl_gpu_is_present(GError **error);

/* Run every case of a bundle, which is left as it was. "options" may be NULL. A case that fails is a result,
 * not an error. */
struct ccl_gpu_results *ccl_gpu_bundle_run(const char *folder, const struct ccl_gpu_options *options,
                                           GError **error);

/* The same for one or more cases, through a temporary bundle. Look each up with ccl_gpu_results_find. */
struct ccl_gpu_results *ccl_gpu_cases_run(const struct ccl_gpu_case *cases, size_t n_cases,
                                          const struct ccl_gpu_options *options, GError **error);
#endif
