/* What a GPU made of a bundle's cases, read back from the runner's one results file. */
#ifndef CCL_VERIFIER_GPU_RESULTS_H
#define CCL_VERIFIER_GPU_RESULTS_H
#include "verifier/gpu/bundle.h"
#include "verifier/gpu/format.h"

/* CCL_GPU_DIFFERS with CCL_GPU_OLD at fault says nothing against the new version: the original did not repeat
 * its own results (a race, floating-point atomics, or a read outside its buffers). */
struct ccl_gpu_result {
    char *id, *name;
    enum ccl_gpu_status status;
    enum ccl_gpu_version version; /* the one at fault, or CCL_GPU_NEITHER */
    char *message;                /* what went wrong; empty if nothing did */

    /* The first bad byte of CCL_GPU_DIFFERS and CCL_GPU_GUARD_OVERWRITTEN; otherwise "buffer" is NULL. */
    char *buffer; /* a manifest's buffer or a variable's source name */
    int64_t offset_bytes;

    double old_ms, new_ms; /* medians; 0 unless the case was timed */

    uint64_t
        n_bytes_changed; /* by the original; if 0, CCL_GPU_SAME shows only that neither changed anything */
};

struct ccl_gpu_results {
    char *device;
    unsigned target;         /* the NN of sm_NN */
    unsigned driver_version; /* 1000 * major + 10 * minor */
    struct ccl_gpu_result *cases;
    size_t n_cases;
};

/* Return NULL for a file that is unreadable, damaged, of another kind or of another version. */
struct ccl_gpu_results *ccl_gpu_results_read(const char *path, GError **error);
void ccl_gpu_results_free(struct ccl_gpu_results *results);

/* Return the result for exactly this case. NULL, with CCL_GPU_ERROR_FOREIGN, means that the results are of
 * other code or other launches. */
const struct ccl_gpu_result *ccl_gpu_results_find(const struct ccl_gpu_results *results,
                                                  const struct ccl_gpu_case *gpu_case, GError **error);

/* Whether the results are of the cases of the bundle in "folder", no more and no fewer. */
bool ccl_gpu_results_match(const struct ccl_gpu_results *results, const char *folder, GError **error);
#endif
