/* The program as the rewrites so far have left it, parsed and linted for one kernel. */
#ifndef CCL_TRANSFORMS_DRAFT_H
#define CCL_TRANSFORMS_DRAFT_H
#include "transforms/search.h"

struct ccl_draft {
    GHashTable *texts; /* path -> GString: the main file, and each header that has been edited */
    struct ccl_program *program;
    struct ccl_analysis *analysis;
    struct ccl_report *report;
};

/* "previous" with one file replaced by a copy of "text"; with none, the job's input. "kernels" is as for
 * ccl_analysis_new. NULL if libclang gave up. */
struct ccl_draft *ccl_draft_new(const struct ccl_fix_job *job, const struct ccl_draft *previous,
                                const char *path, const GString *text, const char *const *kernels);
void ccl_draft_free(struct ccl_draft *draft);

struct ccl_verify_source ccl_draft_source(const struct ccl_draft *draft);

/* Tells a kernel from the others while edits move it. */
struct ccl_kernel_key {
    const char *name, *path;
    unsigned n_namesakes_before;
    unsigned first_line; /* in the draft that the key was made from */
};

struct ccl_kernel_key ccl_draft_key(const struct ccl_draft *draft, const struct ccl_function *kernel);
/* One of its instantiations, or NULL. */
const struct ccl_function *ccl_draft_kernel(const struct ccl_draft *draft, struct ccl_kernel_key key);

/* The kernel's findings that are shown and at least that severe. The caller frees the array. */
GPtrArray *ccl_draft_findings(const struct ccl_draft *draft, const struct ccl_fix_job *job,
                              struct ccl_kernel_key key, enum ccl_severity severity);
#endif
