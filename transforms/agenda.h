/* Which rewrites a kernel is offered. Cures remove waste, and come first. Extras (CCL_NEEDS_TIMING) follow,
 * if they are asked for or a GPU can time them. */
#ifndef CCL_TRANSFORMS_AGENDA_H
#define CCL_TRANSFORMS_AGENDA_H
#include "transforms/draft.h"
#include "transforms/transform.h"

/* The findings that cures are for. The caller frees the array. */
GPtrArray *ccl_agenda_faults(const struct ccl_fix_job *job, const struct ccl_draft *draft,
                             struct ccl_kernel_key key);

/* "is_untouched" says that the kernel has had no rewrite yet. */
ccl_forms ccl_agenda_cures(const struct ccl_fix_job *job, const struct ccl_draft *draft,
                           struct ccl_kernel_key key, bool is_untouched);
ccl_forms ccl_agenda_extras(const struct ccl_fix_job *job, const struct ccl_draft *draft,
                            struct ccl_kernel_key key);

/* The finding that the user expects a rewrite or a reason for, or NULL. */
const struct ccl_finding *ccl_agenda_first_concern(const struct ccl_fix_job *job,
                                                   const struct ccl_draft *draft, struct ccl_kernel_key key);
#endif
