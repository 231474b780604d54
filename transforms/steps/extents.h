/* Using a launch's words for its block in the kernel. */
#ifndef CCL_TRANSFORMS_STEPS_EXTENTS_H
#define CCL_TRANSFORMS_STEPS_EXTENTS_H
#include "transforms/plan.h"

/* Whether each word of "text" occurs above "place", or in a header that may be included there. */
bool ccl_plan_is_known_above(struct ccl_plan *plan, struct ccl_span text, struct ccl_span place);
/* Whether the text of one of ccl_view_block's extents means the same in the kernel and just above it. */
bool ccl_plan_can_spell(struct ccl_plan *plan, const struct ccl_launch *launch,
                        const struct ccl_expr *extent);
#endif
