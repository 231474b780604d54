/* Finding the launches of a kernel in both versions, and which of them correspond. */
#ifndef CCL_VERIFIER_VERIFY_MATCHING_H
#define CCL_VERIFIER_VERIFY_MATCHING_H
#include "verifier/verify/pairing.h"

/* The new version's instantiation that takes the place of "old_kernel" where no launch says so, or NULL. */
struct ccl_kernel *ccl_kernel_counterpart(struct ccl_kernel *old_kernel, struct ccl_version *new_version);

/* Return the pairings in an array that owns them: first those as the program has them, then, where it fixes
 * all sizes, those that begin in the outermost function that takes some as arguments. */
GPtrArray *ccl_pairings_find(struct ccl_kernel *old_kernel, struct ccl_version *new_version,
                             bool keeps_sizes);

/* A launch made from the kernel's own parameters, or NULL if the two do not take the same. */
struct ccl_pairing *ccl_pairing_invent(struct ccl_kernel *old_kernel, struct ccl_kernel *new_kernel,
                                       const int block[3], bool shares_grid);
#endif
