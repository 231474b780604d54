/* What the forms of multiplex-shared have in common. */
#ifndef CCL_TRANSFORMS_MULTIPLEX_MULTIPLEX_H
#define CCL_TRANSFORMS_MULTIPLEX_MULTIPLEX_H
#include "transforms/multiplex/declarations.h"

/* Whether this form is to be tried, and the kernel has shared memory and is not yet a pair of blocks. */
bool ccl_multiplex_is_wanted(const struct ccl_plan *plan, enum ccl_multiplexing form);
/* Whether a form is pinned, or shared memory may limit the resident warps of some instantiation and block. */
bool ccl_multiplex_may_gain(const struct ccl_plan *plan);
/* NULL with a refusal if the lives of its arrays are not known. "block" is as for ccl_timeline_new. */
struct ccl_timeline *ccl_multiplex_timeline(struct ccl_plan *plan, const int *block);

/* overlay_barriers.c: this comes after all other edits to the kernel's body. */
void ccl_overlay_insert_barriers(struct ccl_plan *plan, const struct ccl_timeline *timeline,
                                 const struct ccl_overlay *overlay);
#endif
