#include "transforms/steps/paths.h"

/* The step after "from" on the way to "path", or NULL. */
static const struct ccl_path *step_towards(const struct ccl_path *from, const struct ccl_path *path)
{
    while (path && path->outer != from)
        path = path->outer;
    return path;
}

static bool are_opposite(struct ccl_pool *pool, const struct ccl_path *a, const struct ccl_path *b)
{
    return a->condition && b->condition == ccl_value_not(pool, a->condition);
}

bool ccl_path_leads_to_one(struct ccl_pool *pool, const struct ccl_path *from, const GPtrArray *accesses)
{
    g_autoptr(GPtrArray) arms = g_ptr_array_new();

    for (unsigned i = 0; i < accesses->len; i++) {
        const struct ccl_access *access = accesses->pdata[i];
        const struct ccl_path *arm = step_towards(from, access->path);

        if (access->path == from)
            return true;
        if (arm && !g_ptr_array_find(arms, arm, NULL))
            g_ptr_array_add(arms, (gpointer)arm);
    }
    for (unsigned i = 0; i + 1 < arms->len; i++)
        if (are_opposite(pool, arms->pdata[i], arms->pdata[i + 1]) &&
            ccl_path_leads_to_one(pool, arms->pdata[i], accesses) &&
            ccl_path_leads_to_one(pool, arms->pdata[i + 1], accesses))
            return true;
    return false;
}

bool ccl_paths_exclude(struct ccl_pool *pool, const struct ccl_path *a, const struct ccl_path *b)
{
    for (; a; a = a->outer) {
        const struct ccl_path *other = step_towards(a->outer, b);

        if (other && are_opposite(pool, a, other))
            return true;
    }
    return false;
}
