/* A kernel under one launch: its block shape, and whatever else about the launch is constant. */
#ifndef CCL_SYMBOLIC_INSTANCE_H
#define CCL_SYMBOLIC_INSTANCE_H
#include "analyzer/symbolic/behaviour.h"
#include "analyzer/symbolic/substitute.h"

enum { CCL_WARP_SIZE = 32 };

struct ccl_instance {
    const struct ccl_behaviour *behaviour;
    struct ccl_pool *pool;
    int block[3];
    int64_t grid[3]; /* 0 where it is known only at run time */
    /* Indices with the ranges of this launch; the number 0 along an axis of extent 1. */
    ccl_value thread_index[3], block_index[3], warp, lane;
    ccl_value is_present;    /* false in the lanes that a partial last warp lacks */
    GHashTable *allocations; /* pointer parameters whose alignment the launch shows */
    struct ccl_substitution constants, lanes;
};

/* "launch" may be NULL. "preferred" and "fallback" map parameter names to gint64 values that come before and
 * after the launch's own; either may be NULL. */
struct ccl_instance *ccl_instance_new(const struct ccl_behaviour *behaviour, const struct ccl_launch *launch,
                                      const int block[3], GHashTable *preferred, GHashTable *fallback);
void ccl_instance_free(struct ccl_instance *instance);

/* One of the behaviour's values with the constants put in; and that in terms of warp and lane. */
ccl_value ccl_instance_value(struct ccl_instance *instance, ccl_value value);
ccl_value ccl_instance_lanes(struct ccl_instance *instance, ccl_value value);

/* Text that is the same for two launches of a kernel exactly if their instances would be. */
char *ccl_launch_signature(const struct ccl_launch *launch);
#endif
