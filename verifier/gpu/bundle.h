/* A bundle: a self-contained folder of cases for a GPU, here or on another machine (docs/gpu.md). */
#ifndef CCL_VERIFIER_GPU_BUNDLE_H
#define CCL_VERIFIER_GPU_BUNDLE_H
#include "verifier/launch/manifest.h"

#include <glib.h>

#define CCL_GPU_ERROR (g_quark_from_static_string("ccl-gpu-error"))
enum {
    CCL_GPU_ERROR_IO,
    CCL_GPU_ERROR_BAD_CASE, /* a manifest does not fit its PTX, or there is nothing to do */
    CCL_GPU_ERROR_FULL,     /* the bundle would pass CCL_GPU_MAX_BUNDLE_BYTES */
    CCL_GPU_ERROR_DAMAGED,
    CCL_GPU_ERROR_FOREIGN, /* not our kind of file or folder, or the results of another bundle */
    CCL_GPU_ERROR_VERSION, /* written in another version of the format */
    CCL_GPU_ERROR_NO_GPU,
    CCL_GPU_ERROR_RUNNER /* the runner is missing, or it failed */
};

enum { CCL_GPU_MAX_BUNDLE_BYTES = 64 << 20 };

struct ccl_gpu_kernel {
    const char *ptx;
    /* A GPU runs the whole grid, so each buffer's begin_bytes and end_bytes must cover all blocks, not only
     * the sampled ones. */
    const struct ccl_manifest *manifest;
    const char *source;      /* optional: for the record, and for the profiler */
    const char *source_name; /* optional: the file's name in the PTX's line information */
};

/* Buffers of one name are one allocation, as large as both manifests need, and must have one seed. */
struct ccl_gpu_case {
    const char *name; /* one line of UTF-8 */
    struct ccl_gpu_kernel old_kernel, new_kernel;
    bool compare, time; /* at least one */
};

/* Return a hash of all that decides the case's result: not its name, its sources, or the traces that a
 * source's path leaves in the PTX. The caller frees it. */
char *ccl_gpu_case_id(const struct ccl_gpu_case *gpu_case);

/* Add a case, first making the bundle if "folder" is missing or empty. Adding a case again changes nothing,
 * and a failure leaves at most an empty folder. Any number of processes may add to one bundle at once. */
bool ccl_gpu_bundle_add(const char *folder, const struct ccl_gpu_case *gpu_case, GError **error);

/* Of any version. The sources in one are copies, which are no part of the user's program. */
bool ccl_gpu_is_bundle(const char *folder);

/* Return the sorted ids of the bundle's cases, for g_strfreev, or NULL if "folder" is not a bundle. */
char **ccl_gpu_bundle_list(const char *folder, GError **error);
#endif
