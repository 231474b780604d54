/* Whether anything in a kernel can see how a shared array is laid out. */
#ifndef CCL_TRANSFORMS_REWRITES_SHARED_USES_H
#define CCL_TRANSFORMS_REWRITES_SHARED_USES_H
#include "transforms/plan.h"

/* The number of dimensions; 0 for what is no array. */
unsigned ccl_type_rank(const struct ccl_type *type);

/* The variable of "a[i][j]", if there is a subscript for each dimension; else NULL. */
const struct ccl_expr *ccl_subscripted_array(const struct ccl_expr *place);

/* The variables that have a `bank-conflict` finding. The caller frees the array. */
GPtrArray *ccl_shared_conflicted(const struct ccl_plan *plan);

/* Each "a[i][j]" in the kernel's text, if the array has no other use; else NULL. The caller frees the array.
 * "unwrap", if given, takes a place that is accessed to the element that it is spelled with; and then no
 * element may come from a macro, so that all can be edited. */
GPtrArray *ccl_shared_elements(const struct ccl_plan *plan, const struct ccl_variable *array,
                               const struct ccl_expr *(*unwrap)(const struct ccl_expr *place));
#endif
