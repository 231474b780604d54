/* The stores that a life of an array begins with. */
#ifndef CCL_LIFETIMES_REFILL_H
#define CCL_LIFETIMES_REFILL_H
#include "analyzer/lifetimes/timeline.h"

struct ccl_refill {
    struct ccl_timeline *timeline;
    unsigned array;
    const struct ccl_path *common; /* to all the life's accesses */
    GArray *fills;                 /* struct ccl_access, where the two arms of a branch are one */
    GPtrArray *others;             /* the kernel's other stores, where they may write a new element */
};

static inline const struct ccl_access *ccl_refill_at(const struct ccl_refill *refill, unsigned index)
{
    return &g_array_index(refill->fills, struct ccl_access, index);
}

/* Whether "path" is "outer", or goes on from it. */
bool ccl_path_is_within(const struct ccl_path *path, const struct ccl_path *outer);

/* coverage.c: whether the fills write every byte that any store does, by running the block's threads. */
bool ccl_refill_count(const struct ccl_refill *refill);
#endif
