/* A loop whose index moves towards a fixed bound by a fixed stride, so that later iterations can be named. */
#ifndef CCL_TRANSFORMS_HOIST_WALK_H
#define CCL_TRANSFORMS_HOIST_WALK_H
#include "transforms/steps/loop.h"

/* "v += amount", however it is spelled. */
struct ccl_bump {
    const struct ccl_variable *variable;
    const struct ccl_expr *expr, *amount;
    const char *text; /* of the amount */
    bool is_down;
};

struct ccl_walk {
    struct ccl_loop loop;
    struct ccl_bump step;             /* of the index */
    const struct ccl_stmt *last_stmt; /* of the body, if that is the step; else NULL */
    const char *other_steps;          /* the rest of the header's step, each after a comma */
    const struct ccl_expr *bound;
    const char *bound_text;
    const char *sign;      /* as in "index < bound" */
    struct ccl_span first; /* the index's first value, if the header starts with nothing else */
    bool declares_index;
};

/* Refuses any other loop, and one that a thread may leave early. */
bool ccl_walk_read(struct ccl_plan *plan, const struct ccl_stmt *stmt, struct ccl_walk *walk);

/* Whether the variable is bumped by a fixed amount, once in each iteration, and not changed otherwise. */
bool ccl_walk_find_bump(struct ccl_plan *plan, const struct ccl_walk *walk,
                        const struct ccl_variable *variable, struct ccl_bump *bump);

/* The number of expressions below "stmt" that assign to the variable or take its address; and the last. */
unsigned ccl_stmt_count_changes(const struct ccl_stmt *stmt, const struct ccl_variable *variable,
                                const struct ccl_expr **last);
/* Whether the kernel takes the address of a variable, so that it can change unnamed. */
bool ccl_plan_takes_address(const struct ccl_plan *plan, const struct ccl_variable *variable);

/* What follows the first "=" of a declaration or an assignment, casts and parentheses included. */
struct ccl_span ccl_span_assigned(struct ccl_span span, unsigned target_end);
/* Its type in the user's words, without const; NULL unless that is a few words. */
const char *ccl_plan_type_words(struct ccl_plan *plan, const struct ccl_variable *variable);
#endif
