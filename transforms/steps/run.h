/* Loads, or stores, of adjacent elements that a thread makes in one run of statements. */
#ifndef CCL_TRANSFORMS_STEPS_RUN_H
#define CCL_TRANSFORMS_STEPS_RUN_H
#include "transforms/plan.h"

enum { CCL_MAX_RUN_PARTS = 128 };

struct ccl_run {
    const struct ccl_access *parts[CCL_MAX_RUN_PARTS]; /* all on one path; the first has the lowest address */
    int n_parts;
    const struct ccl_stmt *first,
        *last; /* the statements that the parts lie between, in one pair of braces */
};

/* Find those statements, and whether all the loads can be made before "first", or the stores after "last". */
bool ccl_run_can_merge(struct ccl_plan *plan, struct ccl_run *run);
#endif
