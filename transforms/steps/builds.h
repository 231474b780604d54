/* Code that this build lacks and another would have. A proof from the accesses does not see it. */
#ifndef CCL_TRANSFORMS_STEPS_BUILDS_H
#define CCL_TRANSFORMS_STEPS_BUILDS_H
#include "transforms/plan.h"

/* Refuse if the statement, or a callee, uses a macro that does something in one build and nothing in another.
 */
bool ccl_plan_forbid_optional_macros(struct ccl_plan *plan, const struct ccl_stmt *stmt);
/* Refuse if a constant switches off code in the statement or its callees, or earlier code that could change
 * its addresses. */
bool ccl_plan_forbid_switches(struct ccl_plan *plan, const struct ccl_stmt *stmt);
#endif
