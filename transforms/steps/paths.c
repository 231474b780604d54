#include "transforms/steps/paths.h"

/* The step after "from" on the way to "path", or NULL. */
static const struct ccl_path *step_towards(const struct ccl_path *from, const struct ccl_path *path)
{
    while (path && path->outer != from)
        path = path->outer;
    return path;
}

/* Where "path" is once it has assumed the condition, just after "from"; or NULL. A conjunction takes a step
 * for each part. */
static const struct ccl_path *after_assuming(const struct ccl_path *from, ccl_value condition,
                                             const struct ccl_path *path)
{
    if (condition->op == CCL_VALUE_BOTH) {
        const struct ccl_path *middle = after_assuming(from, condition->operands[0], path);

        return middle ? after_assuming(middle, condition->operands[1], path) : NULL;
    }
    const struct ccl_path *step = step_towards(from, path);

    return step && step->condition == condition ? step : NULL;
}

/* The start of the arm opposite to "arm", if "path" lies in that; else NULL. */
static const struct ccl_path *opposite_of(struct ccl_pool *pool, const struct ccl_path *arm,
                                          const struct ccl_path *path)
{
    return arm->condition ? after_assuming(arm->outer, ccl_value_not(pool, arm->condition), path) : NULL;
}

bool ccl_path_leads_to_one(struct ccl_pool *pool, const struct ccl_path *from, const GPtrArray *accesses)
{
    g_autoptr(GHashTable) tried = g_hash_table_new(NULL, NULL);

    for (unsigned i = 0; i < accesses->len; i++)
        if (((const struct ccl_access *)accesses->pdata[i])->path == from)
            return true;
    for (unsigned i = 0; i < accesses->len; i++) {
        const struct ccl_path *arm =
            step_towards(from, ((const struct ccl_access *)accesses->pdata[i])->path);

        for (unsigned j = 0; arm && j < accesses->len; j++) {
            const struct ccl_path *other =
                opposite_of(pool, arm, ((const struct ccl_access *)accesses->pdata[j])->path);

            if (other && !g_hash_table_contains(tried, arm) && g_hash_table_add(tried, (gpointer)other) &&
                ccl_path_leads_to_one(pool, arm, accesses) && ccl_path_leads_to_one(pool, other, accesses))
                return true;
        }
    }
    return false;
}

static bool has_arm_opposite_to(struct ccl_pool *pool, const struct ccl_path *path,
                                const struct ccl_path *other)
{
    while (path && !opposite_of(pool, path, other))
        path = path->outer;
    return path;
}

bool ccl_paths_exclude(struct ccl_pool *pool, const struct ccl_path *a, const struct ccl_path *b)
{
    return has_arm_opposite_to(pool, a, b) || has_arm_opposite_to(pool, b, a);
}
