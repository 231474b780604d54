/* What the tool and the runner agree on: the names in bundles and results files. Needs only libc. */
#ifndef CCL_VERIFIER_GPU_FORMAT_H
#define CCL_VERIFIER_GPU_FORMAT_H
#include <stdint.h>

#define CCL_GPU_BUNDLE_MAGIC "ccl-gpu-bundle "
#define CCL_GPU_BUNDLE_FORMAT CCL_GPU_BUNDLE_MAGIC "1\n"
#define CCL_GPU_RESULTS_FORMAT "ccl-gpu-results"
#define CCL_GPU_NO_VARIABLE "-" /* in a case file: this version lacks the variable */
enum { CCL_GPU_RESULTS_VERSION = 1, CCL_GPU_ID_DIGITS = 32 };

/* The runner's exit statuses. */
enum { CCL_GPU_EXIT_PASSED, CCL_GPU_EXIT_FAILED, CCL_GPU_EXIT_TROUBLE, CCL_GPU_EXIT_NO_GPU = 77 };

enum ccl_gpu_version { CCL_GPU_OLD, CCL_GPU_NEW, CCL_GPU_NEITHER };
enum { CCL_GPU_N_VERSIONS = 2 };

enum ccl_gpu_status {
    CCL_GPU_SAME,
    CCL_GPU_TIMED, /* both versions ran, and no comparison was asked for */
    CCL_GPU_DIFFERS,
    CCL_GPU_GUARD_OVERWRITTEN,
    CCL_GPU_DRIVER_ERROR, /* which includes a kernel's illegal access */
    CCL_GPU_TIMEOUT,
    CCL_GPU_RUNNER_ERROR, /* a damaged case, a lack of host memory or a crash */
    CCL_GPU_NOT_RUN,      /* the time budget ran out */
    CCL_GPU_N_STATUSES
};

/* Stable names, such as "guard-overwritten" and "old". */
const char *ccl_gpu_status_name(enum ccl_gpu_status status);
const char *ccl_gpu_version_name(enum ccl_gpu_version version);

/* A case's checksum starts at 0 and takes in each byte of its "case", "old.ptx" and "new.ptx". */
uint64_t ccl_gpu_checksum_add(uint64_t sum, uint8_t byte);
#endif
