#include "verifier/verify/grid.h"

enum { FAR_BLOCK = 1 << 21 };

/* The first thread of a block, in one pass of all its loops. */
struct probe {
    const struct ccl_site *site;
    int axis;
    int64_t block_index, pass;
};

static int64_t number_in_block(ccl_value value, const void *data)
{
    const struct probe *probe = data;
    const struct ccl_behaviour *behaviour = probe->site->kernel->behaviour;
    const struct ccl_launch *launch = &probe->site->launch;
    unsigned index;

    if (value == behaviour->builtins[CCL_BLOCK_INDEX][probe->axis])
        return probe->block_index;
    if (value->op == CCL_VALUE_INDEX && value->flags & CCL_HAS_COUNTER)
        return probe->pass;
    for (int axis = 0; axis < 3; axis++) {
        if (value == behaviour->builtins[CCL_BLOCK_DIM][axis])
            return ccl_site_compute(probe->site, launch->block[axis]);
        if (value == behaviour->builtins[CCL_GRID_DIM][axis])
            return axis == probe->axis ? probe->block_index + 1 : 1;
    }
    return g_ptr_array_find(behaviour->parameters, value, &index) && launch->arguments[index]
               ? ccl_site_compute(probe->site, launch->arguments[index])
               : 0;
}

static bool holds(const struct ccl_site *site, int axis, ccl_value condition, int64_t block_index)
{
    return ccl_value_compute(condition, number_in_block, &(struct probe){site, axis, block_index, 0});
}

/* A bound that grows with another axis, as in a triangle, limits nothing by itself. */
static bool is_upper_bound(const struct ccl_site *site, int axis, ccl_value condition)
{
    const ccl_value *indices = site->kernel->behaviour->builtins[CCL_BLOCK_INDEX];

    if (!condition || condition->op != CCL_VALUE_IS_NEGATIVE ||
        condition->flags & (CCL_HAS_DATA | CCL_HAS_OPAQUE) || !ccl_value_contains(condition, indices[axis]))
        return false;
    for (int other = 0; other < 3; other++)
        if (other != axis && ccl_value_contains(condition, indices[other]) &&
            holds(site, other, condition, FAR_BLOCK))
            return false;
    for (int i = 0; i < 3; i++)
        if (holds(site, axis, condition, FAR_BLOCK - 4999 * i))
            return false;
    return true;
}

static int64_t first_idle_block(const struct ccl_site *site, int axis, ccl_value condition)
{
    int64_t n_blocks = 1;

    for (int64_t step = FAR_BLOCK; step; step /= 2)
        n_blocks +=
            n_blocks + step <= FAR_BLOCK && holds(site, axis, condition, n_blocks + step - 1) ? step : 0;
    return n_blocks;
}

/* Whether a loop's second pass does the work of a block further off than the next. */
static bool leaps(const struct ccl_site *site, int axis, ccl_value condition, int64_t n_blocks)
{
    return !ccl_value_compute(condition, number_in_block,
                              &(struct probe){site, axis, MAX(n_blocks - 2, 0), 1});
}

/* "known" maps conditions to their limits, FAR_BLOCK for none. */
static int64_t limit_of(const struct ccl_site *site, int axis, const struct ccl_access *access,
                        GHashTable *known, struct ccl_grid_reach *reach)
{
    ccl_value extent = site->kernel->behaviour->builtins[CCL_GRID_DIM][axis];
    int64_t limit = FAR_BLOCK;

    for (const struct ccl_path *step = access->path; step; step = step->outer) {
        ccl_value condition = step->condition;
        int n_blocks = GPOINTER_TO_INT(g_hash_table_lookup(known, condition));

        if (!n_blocks) {
            n_blocks = is_upper_bound(site, axis, condition) ? (int)first_idle_block(site, axis, condition)
                                                             : FAR_BLOCK;
            reach->is_strided |=
                condition && condition->flags & CCL_HAS_COUNTER && ccl_value_contains(condition, extent);
            reach->is_looped |= n_blocks < FAR_BLOCK && leaps(site, axis, condition, n_blocks);
            g_hash_table_insert(known, (gpointer)condition, GINT_TO_POINTER(n_blocks));
        }
        limit = MIN(limit, n_blocks);
    }
    return limit;
}

struct ccl_grid_reach ccl_site_reach(const struct ccl_site *site, int axis)
{
    const struct ccl_behaviour *behaviour = site->kernel->behaviour;
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    struct ccl_grid_reach reach = {0};

    for (unsigned i = 0; i < behaviour->accesses->len && !behaviour->error; i++) {
        const struct ccl_access *access = behaviour->accesses->pdata[i];
        bool is_output = access->op != CCL_LOAD && access->space == CCL_SPACE_GLOBAL;
        int64_t limit = limit_of(site, axis, access, known, &reach);

        if (is_output || limit < FAR_BLOCK)
            reach.n_blocks = MAX(reach.n_blocks, limit);
    }
    reach.n_blocks = reach.n_blocks < FAR_BLOCK ? reach.n_blocks : 0;
    return reach;
}
