/* One run of nvcc on an excerpt of a version. */
#ifndef CCL_VERIFIER_VERIFY_NVCC_H
#define CCL_VERIFIER_VERIFY_NVCC_H
#include "verifier/verify/excerpt.h"
#include "verifier/verify/version.h"

/* The PTX has a variable of this name, followed by i, that holds the address of kernel i. */
#define CCL_ENTRY_PREFIX "ccl_entry_"

/* Return the PTX of "kernels" (struct ccl_function), or NULL with nvcc's first complaint. Safe in threads. */
char *ccl_nvcc_compile(const struct ccl_version *version, const GPtrArray *kernels,
                       enum ccl_excerpt_extent extent, enum ccl_build_kind kind, GError **error);

/* Return what "ptxas -v" says of one entry, or NULL with its first complaint. */
char *ccl_nvcc_assemble(const struct ccl_verify_setup *setup, const char *ptx, const char *entry,
                        GError **error);
#endif
