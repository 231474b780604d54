/* Statements whose loads are to be issued at their start: a loop's body, or a run of straight-line code. */
#ifndef CCL_TRANSFORMS_HOIST_REGION_H
#define CCL_TRANSFORMS_HOIST_REGION_H
#include "transforms/hoist/walk.h"

/* A condition under which part of the region runs. */
struct ccl_guard {
    const struct ccl_guard *outer;
    const struct ccl_expr *expr;
    struct ccl_span span;
    bool is_negated;
};

/* The one place where the region gives a variable its value. */
struct ccl_definition {
    const struct ccl_variable *variable;
    const struct ccl_expr *expr;
    struct ccl_span span; /* of the value */
    const struct ccl_guard *guard;
};

/* A place that is loaded or assigned, and when. */
struct ccl_site {
    const struct ccl_guard *guard;
    const struct ccl_expr *user; /* the load, the assignment or the atomic */
    bool is_statement;           /* nothing uses the value of "user" */
};

struct ccl_region {
    struct ccl_plan *plan;
    const struct ccl_stmt *stmt;
    const struct ccl_walk *walk; /* NULL in straight-line code */
    GPtrArray *accesses;         /* in the order in which a thread makes them */
    GHashTable *sites;           /* place -> struct ccl_site, where the guards are known */
    GHashTable *definitions;     /* variable -> struct ccl_definition */
    GHashTable *moves;           /* place -> struct ccl_move, for each load that has been tried */
};

/* Refuses code whose order other threads can tell, or whose names mean two things. Clear it in any case. */
bool ccl_region_read(struct ccl_plan *plan, const struct ccl_stmt *stmt, const struct ccl_walk *walk,
                     struct ccl_region *region);
void ccl_region_clear(struct ccl_region *region);

/* The load from a place, or NULL. */
const struct ccl_access *ccl_region_load(const struct ccl_region *region, const struct ccl_expr *place);
/* The variable of that name that the region declares, or NULL. */
const struct ccl_variable *ccl_region_declared(const struct ccl_region *region, struct ccl_span name);
/* Whether a variable has the same value throughout. */
bool ccl_region_keeps(const struct ccl_region *region, const struct ccl_variable *variable);

/* Whether "outer" holds wherever "inner" does. NULL always holds. */
bool ccl_guard_encloses(const struct ccl_guard *outer, const struct ccl_guard *inner);
#endif
