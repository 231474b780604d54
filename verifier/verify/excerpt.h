/* The user's files with everything blanked that some kernels do not need. Lines, columns and macros stay. */
#ifndef CCL_VERIFIER_VERIFY_EXCERPT_H
#define CCL_VERIFIER_VERIFY_EXCERPT_H
#include "analyzer/model/tree.h"

enum ccl_excerpt_extent {
    CCL_EXCERPT_NAMED,  /* what the kernels name, directly or not */
    CCL_EXCERPT_DEVICE, /* all but host functions, other kernels and declarations with errors */
    CCL_EXCERPT_WHOLE,  /* all but the lines that include a missing header */
    CCL_N_EXCERPT_EXTENTS
};

/* Return a text for each of the program's sources. "kernels" holds struct ccl_function. */
GPtrArray *ccl_excerpt(const struct ccl_program *program, const GPtrArray *kernels,
                       enum ccl_excerpt_extent extent);
#endif
