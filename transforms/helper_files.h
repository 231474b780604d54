/* The longer helpers, which are kept as CUDA source in helpers/ and built into the program. */
#ifndef CCL_TRANSFORMS_HELPER_FILES_H
#define CCL_TRANSFORMS_HELPER_FILES_H
#include "transforms/plan.h"

extern const struct ccl_embedded_file ccl_helper_files[];

/* Put helpers/NAME.cuh above the kernel, after those that it names, and return what it is called there.
 * A word in it that the user has a macro for becomes ccl_plan_word of it. */
const char *ccl_plan_helper_file(struct ccl_plan *plan, const char *name);
#endif
