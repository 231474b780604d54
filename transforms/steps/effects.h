/* Questions about a part of the tree: what it names, what it changes, and whether it involves other threads.
 */
#ifndef CCL_TRANSFORMS_STEPS_EFFECTS_H
#define CCL_TRANSFORMS_STEPS_EFFECTS_H
#include "analyzer/model/tree.h"

/* Without the conversions and temporaries around it. */
const struct ccl_expr *ccl_expr_strip(const struct ccl_expr *expr);
/* The variable that the expression is, or reads as a whole; else NULL. */
const struct ccl_variable *ccl_expr_variable(const struct ccl_expr *expr);

/* Every expression or statement below, parents first. The caller frees the array. */
GPtrArray *ccl_expr_parts(const struct ccl_expr *expr);
GPtrArray *ccl_stmt_exprs(const struct ccl_stmt *stmt);
GPtrArray *ccl_stmt_parts(const struct ccl_stmt *stmt);

bool ccl_stmt_is_braces(const struct ccl_stmt *stmt);
/* Whether a statement that begins with "span" stands directly in braces, so that another can go beside it. */
bool ccl_stmt_is_in_braces(const struct ccl_stmt *root, struct ccl_span span);

/* Whether a thread may leave it other than by its end. */
bool ccl_stmt_may_leave(const struct ccl_stmt *stmt);

unsigned ccl_stmt_count_uses(const struct ccl_stmt *stmt, const struct ccl_variable *variable);
/* The first expression that assigns to the variable or takes its address, or NULL. */
const struct ccl_expr *ccl_stmt_first_change(const struct ccl_stmt *stmt,
                                             const struct ccl_variable *variable);
const struct ccl_stmt *ccl_stmt_declaration(const struct ccl_stmt *stmt, const struct ccl_variable *variable);
/* The same, but only if it gives a value that nothing below "stmt" changes. */
const struct ccl_stmt *ccl_fixed_declaration(const struct ccl_stmt *stmt,
                                             const struct ccl_variable *variable);

/* Whether the text of "expr" is its own: not a macro that stands for more than it. */
bool ccl_expr_owns_text(const struct ccl_stmt *root, const struct ccl_expr *expr);

enum {
    CCL_USES_BARRIER = 1 << 0,
    CCL_USES_WARP = 1 << 1, /* shuffles, votes, fences, and anything that we cannot see into */
    CCL_USES_ATOMIC = 1 << 2,
    CCL_USES_VOLATILE = 1 << 3,
    CCL_USES_JUMP = 1 << 4,            /* goto */
    CCL_USES_INDEX_IN_CALLEE = 1 << 5, /* a built-in variable */
    CCL_USES_STOP = 1 << 6,            /* an assertion or a trap */
    CCL_USES_OTHER_THREADS = CCL_USES_BARRIER | CCL_USES_WARP | CCL_USES_ATOMIC | CCL_USES_VOLATILE,
};

/* Which of "kinds" the statement or its callees use, as words for the user; NULL if none. */
const char *ccl_stmt_uses(const struct ccl_stmt *stmt, unsigned kinds);
#endif
