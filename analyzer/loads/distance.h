/* Whether a load can read what a store to the same array wrote a few iterations before. */
#ifndef CCL_LOADS_DISTANCE_H
#define CCL_LOADS_DISTANCE_H
#include "analyzer/symbolic/behaviour.h"

enum ccl_meeting {
    CCL_NEVER_MEET,
    CCL_MEET_IF_STILL, /* only if the step of the addresses, which is not a number, is 0 */
    CCL_MAY_MEET,      /* at a distance that is known only at run time */
    CCL_LIKELY_MEET,   /* at a fixed distance, or at one of whole steps */
};

/* The value if no unsigned arithmetic in it wraps. */
ccl_value ccl_value_unwrapped(struct ccl_pool *pool, ccl_value value);
/* The address of the first byte, in that form. */
ccl_value ccl_access_start(struct ccl_pool *pool, const struct ccl_access *access);

/* What each iteration adds to "value"; NULL unless that is the same in all of them. */
ccl_value ccl_value_step(struct ccl_pool *pool, ccl_value value, ccl_value counter);

/* For the load made from "nearest" to "farthest" iterations after the store. "counter" may be NULL. */
enum ccl_meeting ccl_accesses_meet(struct ccl_pool *pool, ccl_value counter, const struct ccl_access *store,
                                   const struct ccl_access *load, struct ccl_range distances);
/* The same, even if a named constant that only sets the two apart, and is no pitch, becomes 0 or negative. */
enum ccl_meeting ccl_accesses_meet_under_any_offset(struct ccl_pool *pool, ccl_value counter,
                                                    const struct ccl_access *store,
                                                    const struct ccl_access *load,
                                                    struct ccl_range distances);
#endif
