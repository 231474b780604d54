/* A thread's twin is the one that would have its rank if the block were numbered along y first. A thread can
 * make its twin's access if it can work out the address and the guards from the indices and parameters. */
#ifndef CCL_TRANSFORMS_REWRITES_TWIN_H
#define CCL_TRANSFORMS_REWRITES_TWIN_H
#include "transforms/steps/code.h"
#include "transforms/steps/spine.h"

struct ccl_twin {
    struct ccl_plan *plan;
    const struct ccl_variable *index; /* of a loop that both threads run alike, or NULL */
    struct ccl_edits *edits;          /* make the kernel's text the twin's */
    GPtrArray *declarations;          /* those that it needs, in an order that works */
    const char *condition;            /* under which it gets past the guards; NULL if there are none */
};

struct ccl_twin ccl_twin_new(struct ccl_plan *plan, const struct ccl_variable *index);
void ccl_twin_clear(struct ccl_twin *twin);

/* Whether the twin's value of the expression can be worked out. If so, "edits" now spell it. */
bool ccl_twin_need(struct ccl_twin *twin, const struct ccl_expr *expr);
/* Likewise for the guards along a spine, which are added to "condition". */
bool ccl_twin_follow(struct ccl_twin *twin, const struct ccl_spine *spine);

/* Print the twin's indices, given this thread's rank. */
void ccl_twin_print_indices(const struct ccl_twin *twin, struct ccl_code *code, const char *rank);
/* Print the declarations that lie inside "span", or those outside it. */
void ccl_twin_print_declarations(const struct ccl_twin *twin, struct ccl_code *code, struct ccl_span span,
                                 bool are_inside);
#endif
