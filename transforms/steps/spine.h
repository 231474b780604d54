/* The way from the top of a kernel to one of its statements, through nothing but declarations and guards. */
#ifndef CCL_TRANSFORMS_STEPS_SPINE_H
#define CCL_TRANSFORMS_STEPS_SPINE_H
#include "transforms/plan.h"

enum ccl_vertebra_kind {
    CCL_DECLARATIONS,
    CCL_EXIT_GUARD,      /* if (...) return; */
    CCL_ENCLOSING_GUARD, /* if (...) { all the rest } */
    CCL_OTHER_STATEMENT,
};

struct ccl_vertebra {
    enum ccl_vertebra_kind kind;
    const struct ccl_stmt *stmt;
};

static inline bool ccl_vertebra_is_guard(const struct ccl_vertebra *part)
{
    return part->kind == CCL_EXIT_GUARD || part->kind == CCL_ENCLOSING_GUARD;
}

enum { CCL_MAX_VERTEBRAE = 64 };

struct ccl_spine {
    struct ccl_vertebra before[CCL_MAX_VERTEBRAE];
    unsigned n_before;
    const struct ccl_stmt *target;
    const struct ccl_stmt *const *after; /* in the same braces, without a closing "return;" */
    unsigned n_after;
    bool is_in_braces; /* else the target is all the body of a guard */
};

/* The target is the outermost statement around "span" that is no guard. Refuses what has no such shape. */
bool ccl_spine_read(struct ccl_plan *plan, struct ccl_span span, struct ccl_spine *spine);
/* The same, from the top of a loop's body. */
bool ccl_spine_read_within(struct ccl_plan *plan, const struct ccl_stmt *body, struct ccl_span span,
                           struct ccl_spine *spine);

/* Turn each early return into braces round what follows it, so that all threads reach the kernel's end. */
void ccl_spine_predicate_exits(struct ccl_plan *plan, const struct ccl_spine *spine);

/* Refuse unless what comes before the target stores nothing, and is declarations and guards alone. */
bool ccl_spine_is_repeatable(struct ccl_plan *plan, const struct ccl_spine *spine);

/* The "return" of an exit guard. */
const struct ccl_stmt *ccl_guard_exit(const struct ccl_stmt *guard);
/* The text between a guard's parentheses. */
struct ccl_span ccl_guard_condition(const struct ccl_stmt *guard);
/* The opposite of a guard's condition, with "edits" made. */
const char *ccl_guard_negation(struct ccl_plan *plan, const struct ccl_stmt *guard,
                               const struct ccl_edits *edits);

/* Replace each use of one built-in variable within "span". Refuses if one is spelled by a macro. */
bool ccl_builtin_replace(struct ccl_plan *plan, struct ccl_edits *edits, struct ccl_span span,
                         enum ccl_builtin builtin, unsigned axis, const char *text);
#endif
