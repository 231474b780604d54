/* Which accesses a thread makes together, and which it never does. */
#ifndef CCL_TRANSFORMS_STEPS_PATHS_H
#define CCL_TRANSFORMS_STEPS_PATHS_H
#include "analyzer/symbolic/behaviour.h"

/* Whether every thread that gets to "from" makes one of the accesses, there or in both arms of a branch. */
bool ccl_path_leads_to_one(struct ccl_pool *pool, const struct ccl_path *from, const GPtrArray *accesses);

/* Whether the two lie in opposite arms of a branch. */
bool ccl_paths_exclude(struct ccl_pool *pool, const struct ccl_path *a, const struct ccl_path *b);
#endif
