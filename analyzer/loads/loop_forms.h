/* What the form of a loop says about its loads: whether nvcc unrolls it, and whether it already works ahead.
 */
#ifndef CCL_LOADS_LOOP_FORMS_H
#define CCL_LOADS_LOOP_FORMS_H
#include "analyzer/model/tree.h"

/* Whether the stride, if it is not a constant, keeps nvcc from counting the iterations: it may wrap around.
 */
bool ccl_loop_may_wrap(const struct ccl_stmt *loop);
/* Whether "#pragma unroll 1" stands above it. */
bool ccl_loop_is_kept_rolled(const struct ccl_stmt *loop);
/* Whether it has a loop of its own inside. */
bool ccl_loop_has_inner_loop(const struct ccl_stmt *loop);
/* Whether it has a floating-point division or a square root, whose slow path is a branch. */
bool ccl_loop_has_slow_path(const struct ccl_stmt *loop);
/* Whether it changes a variable that "expr" names. */
bool ccl_loop_changes(const struct ccl_stmt *loop, const struct ccl_expr *expr);
/* Whether it loads into a variable that only its next iteration reads. */
bool ccl_loop_prefetches(const struct ccl_stmt *loop);

/* Add to the set each loop below "root" that is followed by one for its remainder, the loops inside it, and
 * the remainder. */
void ccl_loops_find_batched(const struct ccl_stmt *root, GHashTable *loops);
#endif
